// SPDX-License-Identifier: GPL-2.0
/* Mistakes with entries and with fixed results, laid out as in misuse.c. */
#include <linux/kdefer/checks.h>
#include <linux/kdefer/entry.h>
#include <linux/notifier.h>

#include "client.h"

DEFINE_KDEFER_ENTRY(good, twice, -EIO, int);
DEFINE_KDEFER_ENTRY(good_bool, ready, ready());
DEFINE_KDEFER_ENTRY(good_unsigned, count, 0);
static __used void *const table[] = { good, good_bool, good_unsigned };

#ifdef WRONG_ARGUMENT_TYPE /* not the types of the arguments of twice\(\) */
DEFINE_KDEFER_ENTRY(bad, twice, -EIO, long);
#endif
#ifdef ARGUMENT_WITH_ITS_NAME /* expected .*\) */
DEFINE_KDEFER_ENTRY(bad, twice, -EIO, int number);
#endif
#ifdef NINE_ARGUMENTS /* at most eight arguments */
DEFINE_KDEFER_ENTRY(bad, twice, -EIO, int, int, int, int, int, int, int, int, int);
#endif
#ifdef ERRNO_FOR_A_BOOL /* a bool result cannot hold an errno */
DEFINE_KDEFER_ENTRY(bad, ready, -EIO);
#endif
#ifdef ERRNO_FOR_AN_UNSIGNED /* this unsigned result cannot hold an errno */
DEFINE_KDEFER_ENTRY(bad, count, -EIO);
#endif
#ifdef ERRNO_FOR_A_POINTER /* NULL or an ERR_PTR\(\) for a pointer result */
DEFINE_KDEFER_ENTRY(bad, find, -EIO, void *);
#endif
#ifdef ERRNO_FOR_VOID /* \(void\)0 for a void function */
DEFINE_KDEFER_ENTRY(bad, release, -EIO, int);
#endif
#ifdef BODY_WITHOUT_NAMES /* write each argument of an entry as: type, name */
DEFINE_KDEFER_ENTRY_RECOVER(bad, twice, int)
{
	return -EIO;
}
#endif

struct dm_target;
struct bio;
int notify(struct notifier_block *block, unsigned long event, void *data);
int map(struct dm_target *target, struct bio *bio);

DEFINE_KDEFER_ENTRY(good_notifier, notify, NOTIFY_DONE, struct notifier_block *, unsigned long,
		    void *);
static __used const notifier_fn_t notifier = good_notifier;

#ifdef ERRNO_FOR_A_NOTIFIER /* stops the chain and reads as success; the value is NOTIFY_DONE */
DEFINE_KDEFER_ENTRY(bad, notify, -EIO, struct notifier_block *, unsigned long, void *);
#endif
#ifdef ERRNO_FOR_A_DM_TARGET /* is DM_MAPIO_KILL */
DEFINE_KDEFER_ENTRY(bad, map, -EIO, struct dm_target *, struct bio *);
#endif

static __used bool fixed_results(void)
{
	KDEFER_FRAME(bool);
#ifdef RECOVERY_TO_AN_ERRNO_FOR_A_BOOL /* a bool result cannot hold an errno */
	kdefer_recover_to(-EIO);
#endif
#ifdef RELEASE_OUTSIDE_A_BODY /* __kdefer_only_in_the_body_of_an_entry */
	kdefer_release_locks();
#endif
	kreturn(kcheck_or(work(), false));
}
