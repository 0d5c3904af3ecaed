/* SPDX-License-Identifier: GPL-2.0 */
/* The bug that "make campaign" puts before each statement of a module.  One is live at a time. */
#ifndef _KDEFER_PLANTER_H
#define _KDEFER_PLANTER_H

/* Kind in scripts/harness/campaign/bugs.py has the same order. */
enum planter_kind { PLANTER_NO_BUG, PLANTER_STORE, PLANTER_NULL, PLANTER_BUG_ON };

typedef enum planter_kind (*planter_test_t)(unsigned int place);

/*
 * This comes before the module's own headers, so it can use none of the kernel's.  The first
 * is a pointer, since the hardening would take a function for the module's own, in another file.
 */
extern const planter_test_t planter_reaches;
extern int *planter_nowhere;
extern void *planter_null;

/* @spoil sets one of the next statement's pointers to planter_null, or is empty. */
#define PLANTED(place, spoil)						\
do {									\
	enum planter_kind planted_kind = planter_reaches(place);	\
									\
	if (unlikely(planted_kind)) {					\
		BUG_ON(planted_kind == PLANTER_BUG_ON);			\
		if (planted_kind == PLANTER_STORE)			\
			*planter_nowhere = 0;				\
		spoil;							\
	}								\
} while (0)

#endif /* _KDEFER_PLANTER_H */
