# shellcheck shell=sh disable=SC2154,SC2034
# The one process that decides which tasks may start. It lives while there is work, fills the head's own slots, and
# leaves the workers to GNU parallel.

# has_completed ARRAY[_TASK], once it has ended.
has_completed() {
  case $1 in *_*) only=${1#*_} ;; *) only='' ;; esac
  awk -v only="$only" '$2 == "end" && (only == "" || $1 == only) { bad[$1] = $4 != 0 || $5 != "exited" }
    END { for (task in bad) if (bad[task]) exit 1 }' "arrays/${1%_*}/journal"
}

# is_unfinished ARRAY[_TASK]. "waiting" is looked at twice, since tasks also move back to it.
is_unfinished() {
  case $1 in *_*) own=$((KEY_OFFSET + ${1#*_})) ;; *) own='*' ;; esac
  # shellcheck disable=SC2086
  for stage in waiting held offered running waiting; do ! count $stage/$((KEY_OFFSET + ${1%_*}))_$own || return 0; done
  return 1
}

# Sets $allowed to how many more tasks of the array may start.
count_allowed() {
  allowed=0
  read_spec || return
  for earlier in $after; do ! is_unfinished "$earlier" || return; done
  for earlier in $needs; do has_completed "$earlier" || { drop "$id" && return; }; done
  allowed=${throttle:-$KEY_OFFSET}
  for stage in offered running; do count $stage/$((KEY_OFFSET + id))_*; allowed=$((allowed - count)); done
}

# Sets $offers to the tasks that it leaves to GNU parallel: the oldest, and no more than can start now.
start_tasks() {
  worker=$HEAD array='' offers='' restarts='' copy=''
  count_free_slots
  count offered/*
  room=$((free + (workers_free > count ? workers_free - count : 0)))
  [ $room -eq 0 ] || for waiting in waiting/*; do
    [ -e "$waiting" ] && [ $room -gt 0 ] || return 0
    key=${waiting#*/} && split_key "$key"
    [ "$id" = "$array" ] || { array=$id && count_allowed; }
    [ "$allowed" -gt 0 ] || continue
    if [ $((free -= 1)) -ge 0 ]; then
      claim "$waiting" && choose_gpu && hand_over supervise "$key" "$slot" "$gpu"
    else
      mv "$waiting" offered/ && offers="$offers $key"
    fi
    allowed=$((allowed - 1)) room=$((room - 1)) idle=0
  done
}

# Tasks on the head need no dispatcher. A worker does while it has tasks, or has yet to hear that one was given up.
has_work() {
  worker=$HEAD && read_workers
  for file in busy/[!:]*/* offered/*; do [ ! -e "$file" ] || return 0; done
  for name in $workers; do ! count "workers/$name/abandoned"/* || return 0; done
  count waiting/* && [ ! -e paused ] || return
  [ "$slots" -gt 0 ] || { grep -qs '^worker [^ ]* [1-9]' roster && has_parallel; }
}

dispatch() {
  # GNU parallel may end. A trap, unlike ignoring the signal, is not passed on to the tasks.
  trap : PIPE
  idle=0 hundredths_to_wait=0
  while has_work && (set -C && echo $$ >dispatcher); do
    describe_head
    while read -r owner <dispatcher && [ "$owner" = $$ ]; do
      [ $hundredths_to_wait -gt 0 ] || { hundredths_to_wait=1000 parallel_status='' && recover; }
      survey_workers
      start_tasks
      feed_parallel
      # Giving up the claim comes before the last look, so that no submission slips between the two.
      has_work || { rm -f dispatcher && break; }
      if [ $((idle += 1)) -lt 100 ]; then nap=05; else nap=50; fi
      sleep 0.$nap
      hundredths_to_wait=$((hundredths_to_wait - ${nap#0}))
    done
  done
}

clear_dead_dispatcher() { ! is_unattended dispatcher || rm -f dispatcher; }

wake() {
  has_work && ! is_alive dispatcher dispatch || return 0
  [ ! -e dispatcher ] || locked waking clear_dead_dispatcher
  in_background dispatch
}
