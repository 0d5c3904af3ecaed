/* SPDX-License-Identifier: GPL-2.0 */
/* The bug that "make campaign" puts before each statement of a module.  One is live at a time. */
#ifndef _KDEFER_PLANTER_H
#define _KDEFER_PLANTER_H

/* This comes before the module's own headers, so it can use none of the kernel's. */
_Bool planter_reaches(unsigned int place);
extern int *planter_nowhere;

#define PLANTED(place)				\
do {						\
	if (planter_reaches(place))		\
		*planter_nowhere = 0;		\
} while (0)

#endif /* _KDEFER_PLANTER_H */
