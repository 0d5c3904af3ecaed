/* SPDX-License-Identifier: GPL-2.0 */
/* Telling whether the hook's kprobes would fire here and now. */
#ifndef _KDEFER_PROBE_CHECK_H
#define _KDEFER_PROBE_CHECK_H

enum kdefer_probe_state {
	KDEFER_PROBES_FIRE,
	KDEFER_PROBES_NESTED,	/* This is the handler of some probe, where no other can fire. */
	KDEFER_PROBES_DISARMED,
};

enum kdefer_probe_state kdefer_probe_check(void);

int kdefer_probe_check_init(void);
void kdefer_probe_check_exit(void);

#endif /* _KDEFER_PROBE_CHECK_H */
