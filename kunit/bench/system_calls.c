// SPDX-License-Identifier: GPL-2.0
/*
 * A user program that times whole system calls on a filesystem, a disk and a network link.
 * scripts/guest/bench-modules.sh runs it on plain modules and on hardened ones.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "timing.h"

#define BLOCK_BYTES	4096
#define PACKET_BYTES	64
#define FAR_ADDRESS	"10.0.0.2"

#define CHECK(good) ((good) ? (void)0 : err(1, "%s", #good))

static _Alignas(BLOCK_BYTES) char block[BLOCK_BYTES];
static int file, sender, receiver;

static void file_names(void)
{
	CHECK(!close(open("first", O_CREAT | O_EXCL | O_WRONLY, 0600)));
	CHECK(!rename("first", "second"));
	CHECK(!unlink("second"));
}

/* The page cache forgets the block, so that the read too reaches the filesystem. */
static void file_data(void)
{
	CHECK(pwrite(file, block, BLOCK_BYTES, 0) == BLOCK_BYTES);
	CHECK(!fsync(file));
	CHECK(!posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED));
	CHECK(pread(file, block, BLOCK_BYTES, 0) == BLOCK_BYTES);
}

static void direct_io(void)
{
	CHECK(pwrite(file, block, BLOCK_BYTES, 0) == BLOCK_BYTES);
	CHECK(pread(file, block, BLOCK_BYTES, 0) == BLOCK_BYTES);
}

static void packet(void)
{
	CHECK(send(sender, block, PACKET_BYTES, 0) == PACKET_BYTES);
	CHECK(recv(receiver, block, PACKET_BYTES, 0) == PACKET_BYTES);
}

static void time_files(const char *label, const char *folder)
{
	CHECK(!chdir(folder));
	file = open("data", O_CREAT | O_RDWR, 0600);
	CHECK(file >= 0);
	measure(label, "file_names", file_names, 1);
	measure(label, "file_data", file_data, 1);
}

static void time_disk(const char *label, const char *device)
{
	file = open(device, O_RDWR | O_DIRECT);
	CHECK(file >= 0);
	measure(label, "direct_io", direct_io, 4);
}

/* A socket stays in the network namespace in which it was made. */
static void time_link(const char *label, const char *far_namespace)
{
	struct sockaddr_in to = {
		.sin_family = AF_INET, .sin_port = htons(9), .sin_addr = { inet_addr(FAR_ADDRESS) },
	};

	sender = socket(AF_INET, SOCK_DGRAM, 0);
	CHECK(!connect(sender, (struct sockaddr *)&to, sizeof(to)));
	CHECK(!setns(open(far_namespace, O_RDONLY), CLONE_NEWNET));
	receiver = socket(AF_INET, SOCK_DGRAM, 0);
	CHECK(!bind(receiver, (struct sockaddr *)&to, sizeof(to)));
	measure(label, "packet", packet, 4);
}

int main(int argc, char **argv)
{
	const char *what = argc == 4 ? argv[2] : "";

	leave_fair_scheduler();
	if (!strcmp(what, "files"))
		time_files(argv[1], argv[3]);
	else if (!strcmp(what, "disk"))
		time_disk(argv[1], argv[3]);
	else if (!strcmp(what, "link"))
		time_link(argv[1], argv[3]);
	else
		errx(2, "usage: system_calls LABEL { files FOLDER | disk DEVICE | link NAMESPACE }");
	return 0;
}
