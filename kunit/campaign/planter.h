/* SPDX-License-Identifier: GPL-2.0 */
/* The bug that "make campaign" puts before each statement of a module.  One is live at a time. */
#ifndef _KDEFER_PLANTER_H
#define _KDEFER_PLANTER_H

/* Kind in scripts/harness/campaign/bugs.py has the same order. */
enum planter_kind { PLANTER_NO_BUG, PLANTER_STORE, PLANTER_NULL, PLANTER_BUG_ON };

struct planter {
	enum planter_kind (*reaches)(unsigned int place);
	int *nowhere;
	void *null;
};

/*
 * kdefer treats a driver that imports from another module with more care, so the planter is looked
 * up instead.  This comes before the module's own headers, so it can use none of the kernel's.
 */
static inline const struct planter *find_planter(void)
{
	void *__symbol_get(const char *name);
	static const struct planter *found;

	if (!found)
		found = __symbol_get("the_planter");
	return found;
}

/* @spoil sets one of the next statement's pointers to PLANTER_NULL_POINTER, or is empty. */
#define PLANTED(place, spoil)							\
do {										\
	enum planter_kind planted_kind = find_planter()->reaches(place);	\
										\
	if (unlikely(planted_kind)) {						\
		BUG_ON(planted_kind == PLANTER_BUG_ON);				\
		if (planted_kind == PLANTER_STORE)				\
			*find_planter()->nowhere = 0;				\
		spoil;								\
	}									\
} while (0)

#define PLANTER_NULL_POINTER (find_planter()->null)

#endif /* _KDEFER_PLANTER_H */
