# Folds the tasks that "squeue --array" has unfolded, so that a large array stays one line on its way here. Those have
# the array's own id as their second field, and the same text after the first. The last line is squeue's exit status.
function flush() {
  if (array != "") print array "_[" ranges "]" rest
  array = ""
}

function take(line,    field, id, others) {
  split(line, field, "\037")
  if (line !~ /^[0-9]+_[0-9]+\037[0-9]+\037PENDING\037.*\036$/ || split(field[1], id, "_") != 2 || id[1] != field[2]) {
    flush()
    print line
    return
  }
  others = substr(line, length(field[1]) + 1)
  if (id[1] != array || others != rest) {
    flush()
    array = id[1]; rest = others; closed = ""; first = id[2]
  } else if (id[2] != last + 1) {
    closed = ranges ","; first = id[2]
  }
  last = id[2]
  ranges = closed first (last == first ? "" : "-" last)
}

NR > 1 { take(previous) }
{ previous = $0 }
END { flush(); exit previous != "status 0" }
