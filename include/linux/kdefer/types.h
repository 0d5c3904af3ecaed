/* SPDX-License-Identifier: GPL-2.0 */
/* The panic itself, for headers that embed one. */
#ifndef _LINUX_KDEFER_TYPES_H
#define _LINUX_KDEFER_TYPES_H

/**
 * enum kpanic_kind - what raised a panic
 * @KPANIC_NONE: there was no panic
 * @KPANIC_EXPLICIT: kpanic() or kmust(); the errno is theirs
 * @KPANIC_BAD_ERRNO: the same, with something that is no errno; ``-EINVAL``
 * @KPANIC_NULL_DEREF: an access to the first MiB; ``-EFAULT``
 * @KPANIC_BAD_ADDRESS: any other bad access; ``-EFAULT``
 * @KPANIC_DIVIDE: division by zero; ``-EDOM``
 * @KPANIC_BOUNDS: kpanic_index(); ``-ERANGE``
 * @KPANIC_TRAP: BUG(), kpanic_on() or an invalid instruction; ``-ENOTRECOVERABLE``
 * @KPANIC_STACK: too little stack; ``-EOVERFLOW``
 * @KPANIC_NOMEM: no memory for a deferred call or a stack segment; ``-ENOMEM``
 * @KPANIC_THROW: kthrow(); ``-ECANCELED``
 */
enum kpanic_kind {
	KPANIC_NONE,
	KPANIC_EXPLICIT,
	KPANIC_BAD_ERRNO,
	KPANIC_NULL_DEREF,
	KPANIC_BAD_ADDRESS,
	KPANIC_DIVIDE,
	KPANIC_BOUNDS,
	KPANIC_TRAP,
	KPANIC_STACK,
	KPANIC_NOMEM,
	KPANIC_THROW,
};

#define KPANIC_MSG_SIZE 128

/**
 * struct kpanic - a panic; it may be copied
 * @kind: what raised it
 * @err: a negative errno
 * @addr: the address of a bad access; 0 where the CPU does not report it
 * @ip: the instruction that faulted, or the one after the call that raised it
 * @file: the source file that raised it, or NULL if only @ip is known
 * @line: the line in @file
 * @msg: the message, cut at 127 bytes; not escaped
 */
struct kpanic {
	enum kpanic_kind kind;
	int err;
	unsigned long addr;
	unsigned long ip;
	const char *file;
	int line;
	char msg[KPANIC_MSG_SIZE];
	/* private: see kpanic_value() */
	const char *type;
	void *value;
};

#endif /* _LINUX_KDEFER_TYPES_H */
