// SPDX-License-Identifier: GPL-2.0
/* Cases for make coccicheck: __cleanup() variables, which no panic runs or counts. */
#include "parser.h"

static void cleanup_then_store(struct chip *chip)
{
	bool *busy __cleanup(end_busy) = &chip->busy; /* report: bare */

	*busy = true;
}

static void cleanup_without_value(struct chip *chip)
{
	struct session session __cleanup(end_session); /* report: bare */

	begin_session(&session);
	parse(chip);
}

static void cleanup_of_a_struct(struct chip *chip)
{
	struct session session __cleanup(end_session) = { chip }; /* report: bare */

	parse(chip);
}

static int cleanup_around_recovery(struct chip *chip)
{
	bool *above __cleanup(end_busy) = &chip->busy;

	KDEFER_FRAME(int);
	kdefer_recover_errno();

	bool *below __cleanup(end_busy) = &chip->next->busy; /* report: bare */

	kreturn(parse(chip));
}

static int cleanup_above_frame_alone(struct chip *chip)
{
	bool *busy __cleanup(end_busy) = &chip->busy; /* report: bare */

	KDEFER_FRAME(int);
	kreturn(parse(chip));
}

static void cleanup_behind_barrier(struct chip *chip)
{
	kpanic_barrier();

	bool *busy __cleanup(end_busy) = &chip->busy;

	parse(chip);
}
