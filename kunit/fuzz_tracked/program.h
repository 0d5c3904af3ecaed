/* SPDX-License-Identifier: GPL-2.0 */
/* What the programs from scripts/harness/fuzz/cleanup_programs.py use. */
#ifndef _KDEFER_FUZZ_PROGRAM_H
#define _KDEFER_FUZZ_PROGRAM_H

#include <linux/kdefer.h>
#include <linux/semaphore.h>

#define LOCKS 24

struct program {
	u64 seed;
	void (*run)(void);
};

/* The generated tables of programs.  Each table ends with an empty entry. */
extern const struct program *const batches[];

/* A program uses one member of each, and names it after its kind of guard. */
struct lock {
	struct mutex mutex;
	struct rw_semaphore rwsem_read, rwsem_write;
	struct semaphore semaphore;
};

extern struct lock locks[LOCKS];

/* This is set from the step that fails, so that every caller then returns too. */
extern bool failed;

/*
 * One step of each run fails.  It gives true if the function is to return, or it
 * panics, or it makes the function itself dereference NULL.
 */
const bool *next_step(void);
#define STEP() READ_ONCE(*next_step())

bool always(void);
void *object(long event);
void hand_over(void *object);

/* This has one bit for each of the locks. */
u32 held_locks(void);

/* The program drops this lock by a plain call, and not by a deferred one or a guard. */
void note_bare_drop(const struct lock *lock);

/* Each of these adds an event to the trace. */
void note(int event);
void note_free(void *object);
void note_recovery(u32 held_when_armed);

DEFINE_KDEFER_FN(note, int);
DEFINE_CLASS(event, int, note(_T), event, int event)
DEFINE_GUARD(event_guard, long, (void)_T, note(_T))
DEFINE_FREE(object, void *, note_free(_T))

DEFINE_KDEFER_RECOVER(rescue, int *, result, u32, held_when_armed)
{
	note_recovery(held_when_armed);
	if (krecover() && result)
		*result = -EIO;
}

#define DEFINE_LOCK_KIND(kind, type, take, drop)		\
	static inline void take_##kind(typeof(type) *lock)	\
	{							\
		take(lock);					\
	}							\
	static inline void drop_##kind(typeof(type) *lock)	\
	{							\
		note_bare_drop(container_of(lock, struct lock, kind)); \
		drop(lock);					\
	}							\
	DEFINE_KDEFER(drop_##kind, type *, lock)		\
	{							\
		drop(lock);					\
	}

DEFINE_LOCK_KIND(mutex, struct mutex, mutex_lock, mutex_unlock)
DEFINE_LOCK_KIND(rwsem_read, struct rw_semaphore, down_read, up_read)
DEFINE_LOCK_KIND(rwsem_write, struct rw_semaphore, down_write, up_write)
DEFINE_LOCK_KIND(semaphore, struct semaphore, down, up)

#endif /* _KDEFER_FUZZ_PROGRAM_H */
