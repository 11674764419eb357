#!/bin/sh
# Usage: like-mac.sh MACDISK COMMAND [ARG...]
#
# Runs a command on Linux shaped like a Mac. MACDISK is the program built from
# internal/testkit/macdisk. The shape lives in private mount and process
# namespaces: the machine does not change, and nothing outlasts the command.
set -eu

if [ "$1" != --inside ]; then
	exec unshare --mount --pid --fork --kill-child "$0" --inside "$@"
fi
macdisk=$2
shift 2

# Linux programs that a Mac lacks.
linux_only='flock free getent ip md5sum nproc pidof setsid sha256sum shuf strace tac timeout watch'
# All that a Mac has in /bin, but for its own tools and its other shells.
in_bin='[ bash cat chmod cp date dd df echo expr hostname kill link ln ls mkdir mv ps pwd realpath rm rmdir sh sleep stty sync test unlink'
user_tmp=/var/folders/zz/zyxvpxvq6csfxvn_n0000000000000/T/

# The new root is put together over /sys, which is on every Linux and holds nothing
# that is needed. The old one stays in reach as /linux.
root=/sys
mount -t tmpfs -o mode=755 mac $root
mkdir $root/linux $root/proc $root/private $root/bin $root/var $root/opt $root/scratch
mount -t proc proc $root/proc
for entry in /*; do
	if [ -L "$entry" ] && [ "$entry" != /bin ]; then
		cp -P "$entry" $root
	elif [ -d "$entry" ] && [ ! -e "$root$entry" ] && [ "$entry" != /tmp ] && [ "$entry" != $root ]; then
		mkdir "$root$entry"
		mount --rbind "$entry" "$root$entry"
	fi
done

# link_all FOLDER keeps what the machine has there in reach, as the checkout may be among it.
link_all() {
	find "$1" -mindepth 1 -maxdepth 1 ! -name "ciurma-$(id -u)" ! -name "tmux-$(id -u)" ! -name folders ! -name homebrew \
		-printf '/linux%p\0' | xargs -0r ln -sf -t "$root$2"
}

# /tmp and $TMPDIR lead through links to a disk that ignores case.
{ "$macdisk" $root/private & } | read -r _
mkdir -m 1777 $root/private/tmp
mkdir -p $root/private$user_tmp
link_all /tmp /private/tmp
link_all /var /private/var
rmdir $root/var
ln -s private/tmp private/var $root

# tmux is Homebrew's, and so not one of the system's own programs.
link_all /opt /opt
mkdir -p $root/opt/homebrew/bin
cp "$(command -v tmux)" $root/opt/homebrew/bin

mkdir $root/scratch/upper $root/scratch/work
mount -t overlay -o lowerdir=/usr/bin,upperdir=$root/scratch/upper,workdir=$root/scratch/work overlay $root/usr/bin
ln -sf bash $root/usr/bin/sh
echo "$linux_only" | (cd $root/usr/bin && xargs rm -f)
echo "$in_bin" | sed 's|[^ ][^ ]*|/usr/bin/&|g' | xargs ln -s -t $root/bin

here=$PWD
/usr/sbin/pivot_root $root $root/linux
ln -s linux/sys /sys
cd "$here"

# This shell stays as process 1, which adopts every orphan as launchd does. When it
# exits, the kernel ends all the others.
trap 'exit 130' HUP INT QUIT TERM
env --default-signal PATH="/opt/homebrew/bin:$PATH" TMPDIR=$user_tmp /linux/usr/bin/setsid --fork --wait "$@" &
wait $!
