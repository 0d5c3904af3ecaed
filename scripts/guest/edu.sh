# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Tests of the edu example.  The guest's script runs one of the last two functions.

SLOT=0000:00:05.0
DEVICE=/sys/bus/pci/devices/$SLOT
DRIVER=/sys/bus/pci/drivers/edu
NODE=/dev/edu-$SLOT
FACTORIAL=/sys/class/misc/edu-$SLOT/factorial
FAIL=$DEBUGFS/kdefer/fail_kpanic
TRACING=/sys/kernel/tracing

bind_edu() { echo $SLOT >$DRIVER/bind; }
unbind_edu() { echo $SLOT >$DRIVER/unbind; }
put() { echo "$1" >"$2"; }

# fails_with MESSAGE COMMAND...: true if the command fails and prints the message
fails_with() {
	local message="$1"

	shift
	! "$@" >/dev/null 2>/tmp/error && grep -q "$message" /tmp/error
}

# Prints how many of each resource the driver holds.  They are counted here
# because kmemleak would notice only a leaked misc device.
held() {
	awk -v master="$(od -An -tu1 -j4 -N1 $DEVICE/config)" '
		FILENAME ~ /enable$/ { enabled = $1 }
		/ : edu$/ { regions++ }
		/ 1052672 .*ioremap/ { mappings++ }
		/ dma_alloc: / { buffers++ }
		/ dma_free: / { buffers-- }
		FILENAME ~ /interrupts$/ && /edu-/ { handlers++ }
		FILENAME ~ /misc$/ && /edu-/ { nodes++ }
		END {
			printf "enabled=%d regions=%d mappings=%d buffers=%d ",
				enabled, regions, mappings, buffers
			printf "master=%d handlers=%d nodes=%d\n",
				int(master / 4) % 2, handlers, nodes
		}' $DEVICE/enable /proc/iomem /proc/vmallocinfo $TRACING/trace \
		/proc/interrupts /proc/misc
}

# holds N: the driver holds N of everything
holds() {
	local now

	now=$(held)
	[ "$now" = "enabled=$1 regions=$1 mappings=$1 buffers=$1 master=$1 handlers=$1 nodes=$1" ] &&
		return
	say "the driver holds $now"
	return 1
}

computes() {
	local result

	put "$1" $FACTORIAL && read -r result <$FACTORIAL && [ "$result" = "$2" ]
}

interrupts() {
	awk '/edu-/ { for (i = 2; $i ~ /^[0-9]+$/; i++) n += $i } END { print n }' /proc/interrupts
}

# Writing in two halves leaves the second half in the driver's buffer, so the
# read can get the first half right only from the device.
round_trip() {
	seq 1000 | head -c 2048 >/tmp/sent
	dd if=/tmp/sent of=$NODE bs=1024 2>/dev/null && cmp /tmp/sent $NODE
}

binds_again() {
	bind_edu && computes 5 120 && unbind_edu
}

test_device() {
	local before

	before=$(interrupts)
	check "the device computes 12!" computes 12 479001600
	check "the device computes 0!" computes 0 1
	check "each result came with an interrupt" [ "$(interrupts)" = $((before + 2)) ]
	check "13! is refused" fails_with "out of range" put 13 $FACTORIAL
	check "a word is refused" fails_with "Invalid argument" put five $FACTORIAL
	check "data survives a DMA round trip" round_trip
	check "a write past the end is refused" \
		fails_with "No space" dd if=/dev/zero of=$NODE bs=4096 count=1
}

test_open_file() {
	exec 3<>$NODE
	unbind_edu
	check "an open file holds no part of the device" holds 0
	check "it cannot be read after unbind" fails_with "No such device" cat <&3
	check "it keeps the module loaded" fails_with "unload" rmmod edu
	bind_edu
	check "nor does it reach the next binding" fails_with "No such device" sh -c "echo x >&3"
	exec 3>&-
}

# The device takes a tenth of a second for each read, so the unbind comes while
# a transfer is in progress.
test_unbind_in_transfer() {
	local before reader

	before=$(interrupts)
	fails_with "No such device" dd if=$NODE bs=1 &
	reader=$!
	while [ "$(interrupts)" = "$before" ] && kill -0 $reader; do :; done
	unbind_edu
	check "unbind stops a busy reader" wait $reader
	check "remove gives everything back" holds 0
}

test_each_step() {
	local step=1

	put 0 "$FAIL/verbose"
	put 100 "$FAIL/probability"
	while put $step "$FAIL/space" && put 1 "$FAIL/times" &&
		fails_with "Cannot allocate memory" bind_edu; do
		check "failing step $step leaks nothing" holds 0
		check "the device binds after failing step $step" binds_again
		step=$((step + 1))
	done
	put 0 "$FAIL/probability"
	check "all $STEPS steps failed in turn" [ $((step - 1)) = "$STEPS" ]
	check "kdefer counted them" [ "$(stat_of injected)" = "$STEPS" ]
	unbind_edu
}

# Fails the Nth allocation or step of a bind, and is true if there was one.
bind_failing() {
	local left

	# shellcheck disable=SC2094 # the kernel counts the file down between the write and the read
	{
		echo "$1" >&4
		echo $SLOT || :
		read -r left <&5
		echo 0 >&4
	} 4>/proc/self/fail-nth 5</proc/self/fail-nth >$DRIVER/bind 2>/dev/null
	[ "$left" = 0 ]
}

# Failing each allocation makes the kernel's own functions fail part of the way
# through their work, which a failure injected at a kcheck() does not.
test_each_allocation() {
	local nth=1 refused=0

	put 0 "$DEBUGFS/failslab/verbose"
	put 0 "$DEBUGFS/fail_page_alloc/verbose"
	put N "$DEBUGFS/failslab/ignore-gfp-wait"
	while bind_failing $nth; do
		if [ -e $DEVICE/driver ]; then unbind_edu; else refused=$((refused + 1)); fi
		nth=$((nth + 1))
	done
	put Y "$DEBUGFS/failslab/ignore-gfp-wait"
	unbind_edu
	check "$refused binds failed, more than there are steps" [ $refused -gt "$STEPS" ]
	check "they leaked nothing" holds 0
	check "the device binds after them" binds_again
}

# in_use PARAMETERS: load the driver with these, and use it; for a stock kernel
in_use() {
	insmod kdefer.ko
	insmod edu.ko "$@"
	check "the interrupt is an MSI" grep -q "MSI.*edu-" /proc/interrupts
	test_device
	unbind_edu
	check "the device binds again" binds_again
	rmmod edu
	unload_kdefer
}

# under_failures STEPS: for a kernel with fault injection; probe has STEPS steps
under_failures() {
	STEPS=$1
	put 1 $TRACING/events/dma/dma_alloc/enable
	put 1 $TRACING/events/dma/dma_free/enable
	insmod kdefer.ko
	insmod edu.ko dma32=1
	check "probe takes one of everything" holds 1
	test_device
	test_open_file
	test_unbind_in_transfer
	test_each_step
	test_each_allocation
	rmmod edu
	unload_kdefer
}
