// SPDX-License-Identifier: GPL-2.0
/*
 * A user program that times paths of the kernel which have nothing to do with
 * kdefer.  Run it with kdefer loaded and without; its argument labels the lines.
 */
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "timing.h"

static char *page;
static int ping[2], pong[2];

static void system_call(void)
{
	getppid();
}

static void page_fault(void)
{
	*page = 1;
	if (madvise(page, 1, MADV_DONTNEED))
		err(1, "madvise");
}

static void context_switch(void)
{
	char byte = 0;

	if (write(ping[1], &byte, 1) != 1 || read(pong[0], &byte, 1) != 1)
		err(1, "pipe");
}

static void echo(void)
{
	char byte;

	close(ping[1]);
	while (read(ping[0], &byte, 1) == 1 && write(pong[1], &byte, 1) == 1)
		;
	_exit(0);
}

static void task_exit(void)
{
	pid_t child = vfork();

	if (!child)
		_exit(0);
	if (child < 0 || waitpid(child, NULL, 0) < 0)
		err(1, "vfork");
}

int main(int argc, char **argv)
{
	const char *label = argc > 1 ? argv[1] : "bystander";
	pid_t partner;

	page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (page == MAP_FAILED || pipe(ping) || pipe(pong))
		err(1, "setting up");
	leave_fair_scheduler();
	measure(label, "system_call", system_call, 32);
	measure(label, "page_fault", page_fault, 1);
	measure(label, "task_exit", task_exit, 1);

	partner = fork();
	if (partner < 0)
		err(1, "fork");
	if (!partner)
		echo();
	measure(label, "context_switch", context_switch, 1);
	return 0;
}
