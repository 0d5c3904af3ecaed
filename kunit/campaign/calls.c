// SPDX-License-Identifier: GPL-2.0
/*
 * A program for the guest, which makes one system call for each line of its input.  It logs the
 * line before the call and the result after it, for the models in scripts/harness/campaign.
 *
 * A shell would not do: it cannot keep to one call for a step, and under emulation starting a
 * command costs more than most calls.  A file is named by a slot, which "open" fills.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>
#include <linux/dm-ioctl.h>
#include <linux/fs.h>

#define MAX_LINES	256
#define MAX_LINE	256
#define MAX_WORDS	5
#define SLOTS		10
#define SECTOR		512
#define MAX_BYTES	(32 << 10)

/* In the state of a disk's flusher, these bits say that it runs or has been asked to. */
#define FLUSHER_BUSY	0xa

static int kmsg;
static int slots[SLOTS];
static unsigned char *buffer;
/* This is what a call has found, apart from its result. */
static char found[768];

static void say(const char *format, ...)
{
	char line[1024];
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	if (write(kmsg, line, length) != length)
		exit(1);
}

static void note(const char *word)
{
	size_t used = strlen(found);

	snprintf(found + used, sizeof(found) - used, " %s", word);
}

static int open_flags(const char *mode)
{
	if (!strcmp(mode, "create"))
		return O_RDWR | O_CREAT;
	if (!strcmp(mode, "direct"))
		return O_RDWR | O_DIRECT;
	return strcmp(mode, "write") ? O_RDONLY : O_RDWR;
}

/* pattern() in calls.py computes the same bytes. */
static long write_pattern(int fd, long offset, long length, long seed)
{
	for (long at = offset; at < offset + length; at++)
		buffer[at - offset] = 1 + (at + seed * 37) % 251;
	return pwrite(fd, buffer, length, offset);
}

static uint32_t adler32(const unsigned char *bytes, long length)
{
	uint32_t low = 1, high = 0;

	while (length--) {
		low = (low + *bytes++) % 65521;
		high = (high + low) % 65521;
	}
	return high << 16 | low;
}

static long read_sums(int fd, long offset, long length)
{
	long got = pread(fd, buffer, length, offset);
	char sum[9];

	for (long at = 0; at < got; at += SECTOR) {
		sprintf(sum, "%x", adler32(buffer + at, got - at < SECTOR ? got - at : SECTOR));
		note(sum);
	}
	return got;
}

static long list(const char *path)
{
	DIR *folder = opendir(path);
	struct dirent *entry;
	int error;

	if (!folder)
		return -1;
	errno = 0;
	while ((entry = readdir(folder)))
		note(entry->d_name);
	error = errno;
	closedir(folder);
	errno = error;
	return error ? -1 : 0;
}

static int flusher_is_busy(const char *stats)
{
	int fd = open(stats, O_RDONLY);
	long got = read(fd, buffer, MAX_BYTES - 1);
	const char *state;

	close(fd);
	buffer[got > 0 ? got : 0] = '\0';
	state = strstr((char *)buffer, "state:");
	return !state || strtol(state + strlen("state:"), NULL, 16) & FLUSHER_BUSY;
}

/*
 * Have the flusher write all that is dirty, as it does in the background, where no caller learns
 * of an error.  Any change to the period of writeback wakes it.
 */
static long write_back(const char *stats)
{
	static unsigned int period = 100000;
	int fd = open("/proc/sys/vm/dirty_writeback_centisecs", O_WRONLY);

	dprintf(fd, "%u\n", ++period);
	close(fd);
	for (int tries = 0; tries < 200; tries++) {
		usleep(10000);
		if (!flusher_is_busy(stats))
			return 0;
	}
	errno = ETIMEDOUT;
	return -1;
}

/* A mapping has one target of 64 sectors.  Commas stand for the spaces between its arguments. */
static long device_mapper(const char *command, const char *name, const char *type, char *arguments)
{
	struct {
		struct dm_ioctl head;
		struct dm_target_spec target;
		char text[MAX_LINE];
	} request = { { .version = { DM_VERSION_MAJOR }, .data_size = sizeof(request),
			.data_start = sizeof(request.head) }, { .length = 64 } };
	unsigned long number = DM_DEV_SUSPEND;
	int control = open("/dev/mapper/control", O_RDWR);
	long result;

	snprintf(request.head.name, sizeof(request.head.name), "%s", name);
	snprintf(request.target.target_type, sizeof(request.target.target_type), "%s", type);
	for (int i = 0; arguments[i]; i++)
		request.text[i] = arguments[i] == ',' ? ' ' : arguments[i];

	if (!strcmp(command, "create")) {
		number = DM_DEV_CREATE;
	} else if (!strcmp(command, "load")) {
		number = DM_TABLE_LOAD;
		request.head.target_count = 1;
	} else if (!strcmp(command, "table")) {
		number = DM_TABLE_STATUS;
		request.head.flags = DM_STATUS_TABLE_FLAG;
	} else if (!strcmp(command, "suspend")) {
		request.head.flags = DM_SUSPEND_FLAG;
	} else if (!strcmp(command, "remove")) {
		number = DM_DEV_REMOVE;
	}
	result = ioctl(control, number, &request);
	close(control);
	if (!result && number == DM_TABLE_STATUS)
		note(request.text);
	return result;
}

/* This gives the events that are ready, and fails for an error as other calls do. */
static long poll_once(int fd)
{
	struct pollfd events = { .fd = fd, .events = POLLIN | POLLOUT };

	errno = EIO;
	if (fd < 0 || poll(&events, 1, 1) < 0 || (events.revents & POLLERR))
		return -1;
	return events.revents;
}

static long call_on_slot(const char *verb, int *fd, char **word)
{
	uint64_t range[2] = { atol(word[0]), atol(word[1]) };

	if (!strcmp(verb, "open"))
		return *fd = open(word[0], open_flags(word[1]), 0644);
	if (!strcmp(verb, "close")) {
		int old = *fd;

		*fd = -1;
		return close(old);
	}
	if (!strcmp(verb, "write") && range[1] <= MAX_BYTES)
		return write_pattern(*fd, range[0], range[1], atol(word[2]));
	if (!strcmp(verb, "read") && range[1] <= MAX_BYTES)
		return read_sums(*fd, range[0], range[1]);
	if (!strcmp(verb, "truncate"))
		return ftruncate(*fd, range[0]);
	if (!strcmp(verb, "discard"))
		return ioctl(*fd, BLKDISCARD, range);
	if (!strcmp(verb, "ioctl"))
		return ioctl(*fd, range[0], range[1]);
	if (!strcmp(verb, "poll"))
		return poll_once(*fd);
	if (!strcmp(verb, "fsync"))
		return fsync(*fd);
	if (!strcmp(verb, "syncfs"))
		return syncfs(*fd);
	errno = EINVAL;
	return -1;
}

static long call(const char *verb, char **word)
{
	struct statfs volume;
	struct stat file;

	if (!strcmp(verb, "mount"))
		return mount(word[0], word[1], word[2], 0, word[3]);
	if (!strcmp(verb, "umount"))
		return umount(word[0]);
	if (!strcmp(verb, "mkdir"))
		return mkdir(word[0], 0755);
	if (!strcmp(verb, "rmdir"))
		return rmdir(word[0]);
	if (!strcmp(verb, "unlink"))
		return unlink(word[0]);
	if (!strcmp(verb, "rename"))
		return rename(word[0], word[1]);
	if (!strcmp(verb, "list"))
		return list(word[0]);
	if (!strcmp(verb, "stat"))
		return stat(word[0], &file);
	if (!strcmp(verb, "statfs"))
		return statfs(word[0], &volume);
	if (!strcmp(verb, "writeback"))
		return write_back(word[0]);
	if (!strcmp(verb, "dm"))
		return device_mapper(word[0], word[1], word[2], word[3]);
	return call_on_slot(verb, &slots[strtoul(word[0], NULL, 10) % SLOTS], word + 1);
}

/* A later write could mend what a sync has left out, so the host looks at the disk at once. */
static void wait_for_host(void)
{
	int console = open("/dev/console", O_RDONLY);
	char key;

	say("guest: the host may look\n");
	if (read(console, &key, 1) != 1)
		exit(1);
	close(console);
}

static void step(char *line)
{
	char *word[MAX_WORDS];
	long result;

	say("guest: call %s", line);
	for (int i = 0; i < MAX_WORDS; i++)
		word[i] = strtok(i ? NULL : line, "\n ") ?: "";
	found[0] = '\0';
	result = call(word[0], word + 1);
	say("guest: gave %ld%s\n", result < 0 ? -errno : result, found);
	if (!result && strstr(word[0], "sync"))
		wait_for_host();
}

int main(void)
{
	static char lines[MAX_LINES][MAX_LINE];
	int *next = mmap(NULL, sizeof(*next), PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int count = 0;

	kmsg = open("/dev/kmsg", O_WRONLY);
	buffer = aligned_alloc(4096, MAX_BYTES);
	memset(slots, -1, sizeof(slots));
	while (count < MAX_LINES && fgets(lines[count], MAX_LINE, stdin))
		count += !strchr("#\n", lines[count][0]);
	if (count == MAX_LINES || kmsg < 0 || !buffer || next == MAP_FAILED)
		return 1;

	/* An oops kills the task that makes the call, so a new one goes on with the next line. */
	while (*next < count) {
		if (!fork()) {
			while (*next < count)
				step(lines[(*next)++]);
			_exit(0);
		}
		wait(NULL);
	}
	return 0;
}
