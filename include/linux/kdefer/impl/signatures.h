/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the type of an entry's function tells of its role: whether the kernel calls it for a new
 * request, to complete one, to tear an object down, and so on.  DEFINE_KDEFER_ENTRY() is not
 * told the role, but kdefer needs it.  A module that a bug has stopped fails new requests, yet
 * must still run completions, and a bug in a teardown cannot be contained as one in a request
 * can.
 *
 * A client only stores the number of the row that fits.  kmod/verdict/roles.c explains the
 * roles and expands the rows' expressions, in which "first" and "second" are the function's
 * first two arguments.
 */
#ifndef _LINUX_KDEFER_IMPL_SIGNATURES_H
#define _LINUX_KDEFER_IMPL_SIGNATURES_H

#include <linux/hrtimer.h>
#include <linux/irqreturn.h>

struct address_space;
struct bio;
struct file_lock;
struct folio;
struct iov_iter;
struct kiocb;
struct napi_struct;
struct netlink_ext_ack;
struct nlattr;
struct notifier_block;
struct page;
struct rtnl_newlink_params;
struct Scsi_Host;
struct scsi_cmnd;
struct shrink_control;
struct shrinker;
struct sk_buff;
struct snd_pcm_substream;
struct socket;
struct writeback_control;

/* Each row has a name, the role, and the function's result type and parameter types. */
#define __KDEFER_SIGNATURES(S)								\
	S(open_or_release, file_role(second), int, struct inode *, struct file *)	\
	S(v4l2_open_or_release, file_role(first), int, struct file *)			\
	S(socket_release, TEARDOWN, int, struct socket *)				\
	S(pcm_close, RUNS, int, struct snd_pcm_substream *)				\
	S(fasync, RUNS, int, int, struct file *, int)					\
	S(file_unlock, RUNS, int, struct file *, int, struct file_lock *)		\
	S(read_or_write_iter, kiocb_role(first), ssize_t, struct kiocb *, struct iov_iter *) \
	S(seq_start, PAIRED, void *, struct seq_file *, loff_t *)			\
	S(seq_next, RUNS, void *, struct seq_file *, void *, loff_t *)			\
	S(seq_stop, PAIRED, void, struct seq_file *, void *)				\
	S(vm_open_or_close, PAIRED, void, struct vm_area_struct *)			\
	S(get_tree, fs_context_role(first), int, struct fs_context *)			\
	S(fill_super, CONSTRUCTOR, int, struct super_block *, struct fs_context *)	\
	S(old_fill_super, CONSTRUCTOR, int, struct super_block *, void *, int)		\
	S(unfreeze_fs, RUNS, int, struct super_block *)					\
	S(put_super, DESTRUCTOR, void, struct super_block *)				\
	S(write_inode, WRITE_INODE, int, struct inode *, struct writeback_control *)	\
	S(drop_inode, RUNS, int, struct inode *)					\
	S(evict_inode, FINISHES, void, struct inode *)					\
	S(d_delete, RUNS, int, const struct dentry *)					\
	S(read_folio, READ_FOLIO, int, struct file *, struct folio *)			\
	S(writepage, WRITEPAGE, int, struct page *, struct writeback_control *)		\
	S(write_end_of_page, FINISHES, int, struct file *, __KDEFER_WRITE_END(page))	\
	S(write_end_of_folio, FINISHES, int, struct file *, __KDEFER_WRITE_END(folio))	\
	S(write_end_of_kiocb, FINISHES, int, const struct kiocb *, __KDEFER_WRITE_END(folio)) \
	S(submit_or_end_bio, bio_role(entry, first), void, struct bio *)		\
	S(dm_ctr, CONSTRUCTOR, int, struct dm_target *, unsigned int, char **)		\
	S(dm_dtr, DESTRUCTOR, void, struct dm_target *)					\
	S(dm_map, bio_request_role(entry), int, struct dm_target *, struct bio *)	\
	S(dm_end_io, COMPLETION, int, struct dm_target *, struct bio *, u8 *)		\
	S(queuecommand, REQUEST, int, struct Scsi_Host *, struct scsi_cmnd *)		\
	S(ndo_open_or_stop, netdev_role(site, first), int, struct net_device *)		\
	S(ndo_start_xmit, xmit_role(site, second), int, struct sk_buff *, struct net_device *) \
	S(napi_poll, FINISHES, int, struct napi_struct *, int)				\
	S(old_newlink, newlink_role(site, second), int, struct net *, struct net_device *, \
	  struct nlattr **, struct nlattr **, struct netlink_ext_ack *)			\
	S(newlink, newlink_role(site, first), int, struct net_device *,			\
	  struct rtnl_newlink_params *, struct netlink_ext_ack *)			\
	S(notifier, RUNS, int, struct notifier_block *, unsigned long, void *)		\
	S(shrinker, REQUEST, unsigned long, struct shrinker *, struct shrink_control *)	\
	S(interrupt, INTERRUPT, irqreturn_t, int, void *)				\
	S(hrtimer, COMPLETION, enum hrtimer_restart, struct hrtimer *)

#define __KDEFER_WRITE_END(tag) \
	struct address_space *, loff_t, unsigned int, unsigned int, struct tag *, void *

/*
 * A function whose first parameter points to one of these may be a probe() or a remove().
 * Each row has the structure's tag, and the way from there to its struct device.
 */
#define __KDEFER_DEVICES(D)								\
	D(device, first)								\
	D(auxiliary_device, &first->dev)						\
	D(hid_device, &first->dev)							\
	D(i2c_client, &first->dev)							\
	D(pci_dev, &first->dev)								\
	D(platform_device, &first->dev)							\
	D(sdio_func, &first->dev)							\
	D(serdev_device, &first->dev)							\
	D(serio, &first->dev)								\
	D(spi_device, &first->dev)							\
	D(usb_interface, &first->dev)							\
	D(virtio_device, &first->dev)

/*
 * A void function that fits no row above gets its role from the structure that its first
 * parameter points to.  Each row has that structure's tag, and the role.
 */
#define __KDEFER_VOID_FUNCTIONS(V)							\
	V(work_struct, COMPLETION) V(kthread_work, COMPLETION) V(timer_list, COMPLETION) \
	V(tasklet_struct, COMPLETION) V(callback_head, COMPLETION) V(urb, COMPLETION)	\
	V(request, COMPLETION) V(kref, RUNS) V(kobject, RUNS) V(net_device, RUNS)	\
	V(net, RUNS) V(sock, RUNS) V(super_block, RUNS) V(inode, RUNS) V(dentry, RUNS)	\
	V(fs_context, RUNS) V(file, RUNS) V(seq_file, RUNS) V(vm_area_struct, RUNS)	\
	V(gendisk, RUNS) V(dm_target, RUNS) V(tty_struct, RUNS) V(tty_port, RUNS)

#define __KDEFER_DECLARE_TAG(tag, ...) struct tag;
__KDEFER_DEVICES(__KDEFER_DECLARE_TAG)
__KDEFER_VOID_FUNCTIONS(__KDEFER_DECLARE_TAG)

#define __KDEFER_NAME_SIGNATURE(name, ...) __KDEFER_IS_##name,
#define __KDEFER_NAME_BY_FIRST(tag, ...) __KDEFER_TAKES_##tag,
enum kdefer_signature {
	__KDEFER_IS_UNKNOWN,
	__KDEFER_SIGNATURES(__KDEFER_NAME_SIGNATURE)
	__KDEFER_DEVICES(__KDEFER_NAME_BY_FIRST)
	__KDEFER_VOID_FUNCTIONS(__KDEFER_NAME_BY_FIRST)
};

/*
 * Gives the enum kdefer_signature of the first row that fits.  It uses __kdefer_function_t,
 * __kdefer_first_t and __kdefer_is_void, which __kdefer_declare_signature() in entry.h
 * declares.
 */
#define __kdefer_find_signature()							\
	(__KDEFER_SIGNATURES(__KDEFER_IF_SIGNATURE) __KDEFER_DEVICES(__KDEFER_IF_FIRST)	\
	 !__kdefer_is_void ? __KDEFER_IS_UNKNOWN :					\
	 __KDEFER_VOID_FUNCTIONS(__KDEFER_IF_FIRST) __KDEFER_IS_UNKNOWN)
#define __KDEFER_IF_SIGNATURE(name, role, result, ...) \
	__same_type(__kdefer_function_t, result(__VA_ARGS__)) ? __KDEFER_IS_##name :
#define __KDEFER_IF_FIRST(tag, ...) \
	__same_type(__kdefer_first_t, struct tag *) ? __KDEFER_TAKES_##tag :

/*
 * Refuses a fixed result that the kernel would misread, such as an errno from a notifier.
 * @value is that result if it is a constant.  If not, it is 2, which passes each test of
 * @value.
 */
#define __kdefer_assert_contract(signature, value)					\
	static_assert(signature != __KDEFER_IS_notifier || (value) >= 0,		\
		      "an errno from a notifier stops the chain and reads as success; " \
		      "the value is NOTIFY_DONE, or notifier_from_errno() from a body"); \
	static_assert(signature != __KDEFER_IS_dm_map || (value) > 1,			\
		      "the value for a device-mapper target's map() is DM_MAPIO_KILL");	\
	static_assert(signature != __KDEFER_IS_dm_end_io || (value) >= 0,		\
		      "a device-mapper target's end_io() needs a body that sets *error " \
		      "and returns DM_ENDIO_DONE"); \
	static_assert(signature != __KDEFER_IS_queuecommand,				\
		      "queuecommand() needs a body that sets DID_ERROR, " \
		      "calls scsi_done() and returns 0"); \
	static_assert(signature != __KDEFER_IS_napi_poll || (value) >= 0,		\
		      "a NAPI poll needs a body that calls napi_complete() and returns 0"); \
	static_assert(signature != __KDEFER_IS_ndo_start_xmit || (value) != 0x10,	\
		      "NETDEV_TX_BUSY would retry the packet for ever; " \
		      "the value is NETDEV_TX_OK"); \
	static_assert(signature != __KDEFER_IS_shrinker || (value) >= -2,		\
		      "a shrinker's errno reads as a huge count; " \
		      "the value is 0, or SHRINK_STOP for a scan")

#endif /* _LINUX_KDEFER_IMPL_SIGNATURES_H */
