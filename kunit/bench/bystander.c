// SPDX-License-Identifier: GPL-2.0
/*
 * A user program that times paths of the kernel which have nothing to do with
 * kdefer.  Run it with kdefer loaded and without; its argument labels the lines.
 */
#include <err.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define BATCHES 2000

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

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

/*
 * Prints the time per call of the fastest batch.  The scheduler's cost varies from
 * call to call, so work that involves it should set @calls to 1.
 */
static void measure(const char *label, const char *name, void (*run)(void), int calls)
{
	long best = LONG_MAX;

	for (int batch = 0; batch < BATCHES; batch++) {
		long start = now(), time;

		for (int call = 0; call < calls; call++)
			run();
		time = now() - start;
		if (time < best)
			best = time;
	}
	printf("%s: %s %.2f ns\n", label, name, (double)best / calls);
}

int main(int argc, char **argv)
{
	const char *label = argc > 1 ? argv[1] : "bystander";
	const struct sched_param lowest = { .sched_priority = 1 };
	pid_t partner;

	page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (page == MAP_FAILED || pipe(ping) || pipe(pong))
		err(1, "setting up");
	/* The fair scheduler would take other paths from run to run. */
	if (sched_setscheduler(0, SCHED_FIFO, &lowest))
		err(1, "sched_setscheduler");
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
