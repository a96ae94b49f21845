# Waits for its input to close, which happens however Latigo dies, then ends what Latigo started.
# Input: "+ GROUP" and "- GROUP" lines. $1: the rest of a marker variable's text. $2: a folder to remove.
trap '' HUP INT TERM
marker=$1
groups=' '
while read -r change group; do
  case $change$groups in
    +*) groups="$groups$group " ;;
    -*" $group "*) groups="${groups%% "$group" *} ${groups#* "$group" }" ;;
  esac
done

# A process can leave its group, but it keeps its environment.
marked() {
  if [ -r /proc/self/environ ]; then
    grep -lsF "LATIGO_RUN_$marker" /proc/[0-9]*/environ | cut -d/ -f3
  else
    # The marker is in two halves, or this very command line would match.
    # To BSD's ps, all that follows an = is a heading, so each column has its own -o.
    ps -axEww -o pid= -o command= | awk -v start=LATIGO_RUN_ -v rest="$marker" 'index($0, start rest) { print $1 }'
  fi
}

# Succeeds if any process was there to be signalled.
signal() {
  missed=1
  for group in $groups; do kill "-$1" "-$group" && missed=0; done
  for pid in $(marked); do kill "-$1" "$pid" && missed=0; done
  return $missed
}

if signal TERM; then
  for pause in 0.02 0.08 0.2 0.3; do
    sleep $pause
    signal 0 || break
  done
  signal KILL
fi
[ -z "$2" ] || rm -rf "$2"
