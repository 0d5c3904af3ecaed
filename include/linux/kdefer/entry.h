/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_KDEFER_ENTRY_H
#define _LINUX_KDEFER_ENTRY_H

/**
 * DOC: Entries
 *
 * An entry replaces a function wherever the kernel calls that function: in
 * an operations table, or as a callback.  It has the same type and calls the
 * function, which is not changed.  If that panics, or has a fault that can be
 * survived, the entry fails in the way that its caller expects::
 *
 *	DEFINE_KDEFER_ENTRY(chip_open_entry, chip_open, -EIO,
 *			    struct inode *, struct file *);
 *
 *	static const struct file_operations chip_fops = {
 *		.open = chip_open_entry,
 *	};
 *
 * An entry does not stop a kthrow(); only kcatch() does.
 */

#include <linux/kdefer.h>
#include <linux/kdefer/impl/entry.h>
#include <linux/kdefer/policy.h>

/*
 * Every entry gets these flags besides its own.  kdefer.mk defines the macro from the Kbuild
 * variable of the same name.  policy.h has the flags, and explains the words "fuse" and "bare".
 */
#ifndef KDEFER_ENTRY_FLAGS
#define KDEFER_ENTRY_FLAGS 0
#endif

/**
 * DEFINE_KDEFER_ENTRY() - define an entry that fails with a fixed result
 * @name: the name of the entry, which is a static function
 * @fn: the function that it calls
 * @value: its result after a panic; ``(void)0`` for a void function
 * @...: the types of @fn's arguments, up to eight
 *
 * Context: File scope.  The entry runs in any context that suits @fn.
 */
#define DEFINE_KDEFER_ENTRY(name, fn, value, ...) \
	DEFINE_KDEFER_ENTRY_FLAGS(name, fn, 0, value, __VA_ARGS__)

/**
 * DEFINE_KDEFER_ENTRY_FLAGS() - DEFINE_KDEFER_ENTRY() with flags
 * @name: as for DEFINE_KDEFER_ENTRY()
 * @fn: as for DEFINE_KDEFER_ENTRY()
 * @flags: any of &enum kdefer_entry_flags, besides the module's ``KDEFER_ENTRY_FLAGS``
 * @value: as for DEFINE_KDEFER_ENTRY()
 * @...: as for DEFINE_KDEFER_ENTRY()
 *
 * Context: As for DEFINE_KDEFER_ENTRY().
 */
#define DEFINE_KDEFER_ENTRY_FLAGS(name, fn, flags, value, ...)			\
	__kdefer_if_types(__KDEFER_ENTRY_WITH_VALUE, __KDEFER_TOO_MANY_TYPES, __VA_ARGS__) \
		(name, fn, (flags) | KDEFER_ENTRY_FLAGS, value,			\
		 __kdefer_by_count(__kdefer_pairs_, __VA_ARGS__)(__VA_ARGS__))

/**
 * DEFINE_KDEFER_ENTRY_RECOVER() - define an entry that fails as its body says
 * @name: as for DEFINE_KDEFER_ENTRY()
 * @fn: as for DEFINE_KDEFER_ENTRY()
 * @...: the arguments of @fn, up to eight, each as ``type, name``
 *
 * The body follows in braces, and runs only if @fn does not return.  It sees the
 * arguments, gets the panic from kpanic_current(), and gives the result with a
 * plain ``return``.  That is the place to unlock the folio, end the request, or
 * mark the device dead.
 *
 * The body runs after @fn's deferred calls and guards, and not at all if the recovery
 * is refused.  It also runs, in place of @fn, when a blown fuse turns the call away.
 * With %KDEFER_RELEASE_LOCKS, the bare sleeping locks of @fn are still held during it, so
 * that no waiter sees the object before it is marked.  The exception is a lock that an older
 * deferred call might free: once the fuse has blown, that is released before the call.
 *
 * Context: As for DEFINE_KDEFER_ENTRY().
 */
#define DEFINE_KDEFER_ENTRY_RECOVER(name, fn, ...) \
	DEFINE_KDEFER_ENTRY_RECOVER_FLAGS(name, fn, 0, __VA_ARGS__)

/**
 * DEFINE_KDEFER_ENTRY_RECOVER_FLAGS() - DEFINE_KDEFER_ENTRY_RECOVER() with flags
 * @name: as for DEFINE_KDEFER_ENTRY()
 * @fn: as for DEFINE_KDEFER_ENTRY()
 * @flags: as for DEFINE_KDEFER_ENTRY_FLAGS()
 * @...: as for DEFINE_KDEFER_ENTRY_RECOVER()
 *
 * Context: As for DEFINE_KDEFER_ENTRY().
 */
#define DEFINE_KDEFER_ENTRY_RECOVER_FLAGS(name, fn, flags, ...)			\
	__kdefer_if_pairs(__KDEFER_ENTRY_WITH_BODY, __KDEFER_NO_PAIRS, __VA_ARGS__) \
		(name, fn, (flags) | KDEFER_ENTRY_FLAGS, __VA_ARGS__)

/**
 * kdefer_release_locks() - release the function's bare locks now, and not after this body
 *
 * Under %KDEFER_RELEASE_LOCKS, a body must call this before it takes a lock that
 * the function may hold, or frees an object that has one.
 *
 * Context: Directly in a DEFINE_KDEFER_ENTRY_RECOVER() body.
 */
#define kdefer_release_locks() __kdefer_entry_release(__kdefer_entry_of_body, __kdefer_panic)

/**
 * kdefer_was_called() - tell whether the function ran at all
 *
 * Context: Directly in a DEFINE_KDEFER_ENTRY_RECOVER() body.
 * Return: False if a blown fuse has turned the call away.  Then the body still owns
 * all that the caller has handed over, and may free it.
 */
#define kdefer_was_called() (__kdefer_entry_of_body != NULL)

/**
 * kdefer_passed_on() - tell whether the function has let go of a lock that it was handed
 * @object: a folio or a buffer head that the caller had locked
 *
 * If the function has done so and the body does not ask, the recovery is refused.
 *
 * Context: Directly in a DEFINE_KDEFER_ENTRY_RECOVER() body, once for each object.
 * Return: True if the function has unlocked @object, or has given it to a helper that
 * does, such as mpage_read_folio().  The body must then leave it alone.
 */
#define kdefer_passed_on(object) __kdefer_entry_passed_on(__kdefer_entry_of_body, object)

struct device;

/**
 * kdefer_abandon_device() - leak a device, and all that devres manages for it
 * @dev: a device whose driver has not stopped its timers, work and interrupts
 *
 * The body of an entry with %KDEFER_PINS for a driver's ``remove`` must call this.
 *
 * Context: Any context.
 */
void kdefer_abandon_device(struct device *dev);

#endif /* _LINUX_KDEFER_ENTRY_H */
