/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a module treats its own bugs: the flags of its entries (see entry.h), and its policy.
 *
 * Each module has one "fuse".  Once that has blown, the module is "stopped": its entries fail
 * new requests without calling their functions.  A "pinned" module cannot be unloaded until the
 * next boot.  A "bare" lock is one that no guard or deferred call will drop.
 */
#ifndef _LINUX_KDEFER_POLICY_H
#define _LINUX_KDEFER_POLICY_H

#include <linux/kdefer/impl/version.h>

/**
 * enum kdefer_entry_flags - what an entry may do
 * @KDEFER_RELEASE_LOCKS: Release the bare locks that the function has left held even if
 *	the fuse does not blow, and keep its sleeping locks held while the body runs.
 * @KDEFER_RELEASE_INODES: If the function has leaked an inode and the fuse does not blow,
 *	pin the filesystem and the module instead of refusing the recovery.
 * @KDEFER_TEARDOWN: Call the function even after the module's fuse has blown.
 * @KDEFER_PINS: A bug in the function leaves an object that must never be torn down, so it
 *	pins the module.  Once a stopped module is pinned, for any reason, the body runs in
 *	place of the function.  That lets a teardown have an entry, if its body keeps the
 *	caller from freeing what is still in use.  For a NAPI poll, teardown leaks the
 *	driver's rings instead, where that is known to be enough.
 */
enum kdefer_entry_flags {
	KDEFER_RELEASE_LOCKS	= 0x1,
	KDEFER_RELEASE_INODES	= 0x2,
	KDEFER_TEARDOWN		= 0x4,
	KDEFER_PINS		= 0x8,
};

/**
 * enum kdefer_faults - the kinds of fault in plain C that a module can survive
 * @KDEFER_SURVIVE_NULL: an access near NULL or an ERR_PTR(), and a call through NULL
 * @KDEFER_SURVIVE_DIVIDE: a division by zero
 * @KDEFER_SURVIVE_WILD: any other bad access or call
 * @KDEFER_SURVIVE_BUG: BUG(), the traps of FORTIFY and UBSAN, and invalid instructions
 * @KDEFER_SURVIVE_DEFAULT: the first two, and a BUG() that would blow the fuse
 * @KDEFER_SURVIVE_ALL: all four
 * @KDEFER_SURVIVE_NONE: none, so that only panics are recovered
 */
enum kdefer_faults {
	KDEFER_SURVIVE_NULL	= 0x01,
	KDEFER_SURVIVE_DIVIDE	= 0x02,
	KDEFER_SURVIVE_WILD	= 0x04,
	KDEFER_SURVIVE_BUG	= 0x08,
	KDEFER_SURVIVE_DEFAULT	= 0x03,
	KDEFER_SURVIVE_ALL	= 0x0f,
	KDEFER_SURVIVE_NONE	= 0x10,
};

/**
 * struct kdefer_policy - how a module treats its own bugs; 0 gives each default
 * @faults: those of &enum kdefer_faults that it survives without kdefer_catch_faults()
 * @fault_limit: how many faults it survives.  The parameter ``fault_limit`` holds too,
 *	so this can only be stricter.
 * @fuse: how many panics may reach its entries before its fuse blows, or
 *	%KDEFER_FUSE_NEVER.  By default the first bug blows it, and no other panic counts.
 */
struct kdefer_policy {
	unsigned int faults;
	unsigned int fault_limit;
	unsigned int fuse;
};

#define KDEFER_FUSE_NEVER (~0U)

/* kdefer finds this among a client's symbols as the client loads. */
extern const struct kdefer_policy __kdefer_policy;

/**
 * KDEFER_POLICY() - set the policy of this module
 * @...: designated initialisers for a &struct kdefer_policy
 *
 * It governs the faults that this module's recoveries and entries take.
 *
 * Context: File scope, in at most one file of a module.
 */
#define KDEFER_POLICY(...) \
	__visible __used const struct kdefer_policy __kdefer_policy = { __VA_ARGS__ }

#endif /* _LINUX_KDEFER_POLICY_H */
