# shellcheck shell=sh disable=SC2154,SC2034
# The one process that decides which tasks may start. It fills the head's slots, and leaves the workers to GNU parallel.

# has_completed ARRAY[_TASK], once it has ended.
has_completed() {
  case $1 in *_*) only=${1#*_} ;; *) only= ;; esac
  awk -v only="$only" '$2 == "end" && (only == "" || $1 == only) { bad[$1] = $4 != 0 || $5 != "exited" }
    END { for (task in bad) if (bad[task]) exit 1 }' "arrays/${1%_*}/journal"
}

# Cancels the tasks of an array that still wait.
drop() (
  for file in waiting/$((KEY_OFFSET + $1))_* offered/$((KEY_OFFSET + $1))_*; do
    split_key "${file#*/}"
    ! rm "$file" 2>/dev/null || note_cancel "$file"
  done
)

# is_unfinished ARRAY[_TASK]. "waiting" is looked at twice, since tasks also move back to it.
is_unfinished() {
  case $1 in *_*) own=$((KEY_OFFSET + ${1#*_})) ;; *) own='*' ;; esac
  for folder in waiting held offered running waiting; do
    # shellcheck disable=SC2086
    count $folder/$((KEY_OFFSET + ${1%_*}))_$own
    [ "$count" -eq 0 ] || return 0
  done
  return 1
}

# Sets $allowed to how many more tasks of the array may start.
count_allowed() {
  allowed=0
  read_spec || return
  for earlier in $after; do ! is_unfinished "$earlier" || return; done
  for earlier in $needs; do
    has_completed "$earlier" || { drop "$id" && return; }
  done
  count offered/$((KEY_OFFSET + id))_*
  allowed=$((${throttle:-$KEY_OFFSET} - count))
  count running/$((KEY_OFFSET + id))_*
  allowed=$((allowed - count))
}

# Sets $head_free, and $head_slots to the numbers of those in use.
survey_head() {
  worker=$HEAD_NAME head_slots=' '
  read_workers
  head_free=${slots:-0}
  [ "$head_free" -gt 0 ] || return 0
  for file in running/*; do
    { read -r _ worker slot <"$file"; } 2>/dev/null || continue
    [ "${worker:-$HEAD_NAME}" = "$HEAD_NAME" ] || continue
    head_free=$((head_free - 1)) head_slots="$head_slots$slot "
  done
}

start_on_head() {
  claim "waiting/$key" "$$ $HEAD_NAME" || { head_free=0 && return 1; }
  slot=1
  while case $head_slots in *" $slot "*) true ;; *) false ;; esac; do slot=$((slot + 1)); done
  # The file is opened first, so that a task that ends at once does not have it made again.
  { detach sh "$self" supervise "$key" $slot && echo "$! $HEAD_NAME $slot" >&4; } 4>"running/$key"
  head_free=$((head_free - 1)) head_slots="$head_slots$slot "
}

start_tasks() {
  count offered/*
  open=$((worker_free - count)) array=''
  [ ! -e paused ] && { [ "$head_free" -gt 0 ] || [ $open -gt 0 ]; } || return
  for waiting in waiting/*; do
    [ -e "$waiting" ] || return
    key=${waiting#*/}
    split_key "$key"
    [ "$id" = "$array" ] || count_allowed
    array=$id
    [ "$allowed" -gt 0 ] || continue
    if [ "$head_free" -gt 0 ]; then
      start_on_head || continue
    elif [ $open -le 0 ]; then
      return
    else
      mv "$waiting" offered/ || continue
      open=$((open - 1)) offers=$((offers + 1))
    fi
    allowed=$((allowed - 1)) idle=0
  done
}

# Running tasks count only on workers, which must be heard from meanwhile.
has_work() {
  for file in busy/*/* offered/*; do [ ! -e "$file" ] || return 0; done
  count waiting/*
  [ "$count" -gt 0 ] && [ ! -e paused ] || return
  read -r slots <./slots
  [ "${slots:-1}" -gt 0 ] || { grep -qs '^worker [^ ]* [1-9]' roster && has_parallel; }
}

dispatch_while_owner() {
  idle=0
  while read -r owner <dispatcher && [ "$owner" = $$ ]; do
    offers=0
    survey_head
    if [ -n "$workers" ] && [ "$hundredths_to_wait" -le 0 ]; then
      look_after_workers
      hundredths_to_wait=$((lease < 30 ? lease * 33 : 1000))
    fi
    survey_workers
    start_tasks
    feed_parallel $offers
    # Giving up the claim comes before the last look, so that no submission slips between the two.
    has_work || { rm -f dispatcher && break; }
    if [ $((idle += 1)) -lt 100 ]; then nap=05; else nap=50; fi
    sleep 0.$nap
    hundredths_to_wait=$((hundredths_to_wait - ${nap#0}))
  done
}

dispatch() {
  # GNU parallel may end. A trap, unlike ignoring the signal, is not passed on to the tasks.
  trap : PIPE
  hundredths_to_wait=0 rounds=0
  while has_work && (set -C && echo $$ >dispatcher); do
    describe_head
    dispatch_while_owner
  done
  tidy_workers 0
}

# A claim is empty for a moment while it is made.
clear_dead_dispatcher() {
  [ -s dispatcher ] || sleep 1
  is_alive dispatcher || rm -f dispatcher
}

wake() {
  has_work && ! is_alive dispatcher || return 0
  [ ! -e dispatcher ] || locked waking clear_dead_dispatcher
  in_background dispatch
}
