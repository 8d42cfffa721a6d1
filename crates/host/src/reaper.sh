# Reads "+ GROUP" and "- GROUP" lines. Its input closes when forge ends, however that happens; it then
# kills the groups that are left and, where there is a /proc, whatever left its group but still has the mark.
trap '' INT TERM HUP
groups=' '
while read -r sign group; do
  case $sign in
    +) groups="$groups$group " ;;
    -) groups="${groups%% $group *} ${groups#* $group }" ;;
  esac
done
for group in $groups; do kill -s KILL -- "-$group"; done
for environ in $(grep -lsF -- "$1" /proc/[0-9]*/environ); do
  process=${environ%/environ}
  kill -s KILL "${process#/proc/}"
done
