# shellcheck shell=sh disable=SC2034
# Everything that a scheduler gives the wrapper. Its own lines follow these, and replace the defaults.
#
# It must set:
#   jd_job        the job's id, as its queue lists it
#   jd_node       the name of this node
# It can set:
#   jd_task       the task's index in the array, from 0
#   jd_restarts   how often the job went back to the queue
#   jd_nodes      the job's nodes, separated by commas, if it has several
#   jd_partition  its partition, where jobs in some are safe from preemption, and a requeued job keeps its id
#   jd_notice     a signal by which the scheduler warns
#   jd_margin     the seconds that a requeue needs
#   jd_relay      the name of the program that launches a job's tasks
jd_task=0 jd_restarts=0 jd_nodes='' jd_partition='' jd_notice='' jd_margin=2 jd_relay=''

# Makes the scheduler's variables describe the run and not the wrapper.
jd_export_variables() { false; }
# Makes them describe one run's share of a packed job: jd_cpus and jd_megabytes.
jd_export_share() { false; }
# Cancels the tasks of this array that have not started.
jd_cancel_waiting() { false; }
# Sets jd_kills to how many of the job's processes the kernel has killed for memory.
jd_count_kills() { jd_kills=; }
# STATUS SECONDS: whether the scheduler resubmits a job that ends so.
jd_may_come_back() { false; }

# Prints running, requeued or stopping; then preempted, timeout, checkpoint or -; then the time of the job's end.
jd_outlook() { false; }
# Prints a line whenever the outlook may have changed, until its input ends.
jd_announce() { false; }
# Brings the run back, or fails.
jd_requeue() { false; }
# Keeps the scheduler from requeueing the job as it ends, or fails.
jd_forbid_requeue() { false; }
# Prints when the job went back to the queue. Needed with jd_partition.
jd_requeued_at() { false; }
# Whether the TERM that has just come is that of a preemption.
jd_was_evicted() { false; }
# Whether the start of the grace time may have ended a part of the script.
jd_was_disturbed() { false; }
# PID: signals the tasks of that jd_relay process. Needed with jd_relay.
jd_pass_on() { false; }
