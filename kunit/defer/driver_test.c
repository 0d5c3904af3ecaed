// SPDX-License-Identifier: GPL-2.0
/* Tests <linux/kdefer/driver.h>: its ready-made names, and calls kept for a teardown. */
#include <linux/kdefer/driver.h>

#include "support.h"

static int release_nothing(void *nothing)
{
	kdefer_scoped(class_destroy, nothing);
	kdefer_scoped(clk_put, nothing);
	kdefer_scoped(debugfs_remove, nothing);
	kdefer_scoped(destroy_workqueue, nothing);
	kdefer_scoped(dma_pool_destroy, nothing);
	kdefer_scoped(fwnode_handle_put, nothing);
	kdefer_scoped(iounmap, (__force void __iomem *)nothing);
	kdefer_scoped(kmem_cache_destroy, nothing);
	kdefer_scoped(kobject_put, nothing);
	kdefer_scoped(kthread_stop, nothing);
	kdefer_scoped(memunmap, nothing);
	kdefer_scoped(module_put, nothing);
	kdefer_scoped(of_node_put, nothing);
	kdefer_scoped(put_device, nothing);
	kdefer_scoped(regulator_put, nothing);
	kdefer_scoped(release_firmware, nothing);
	return 0;
}

static void references_may_be_null_or_errors(struct kunit *test)
{
	KUNIT_EXPECT_NO_KPANIC(test, release_nothing, NULL);
	KUNIT_EXPECT_NO_KPANIC(test, release_nothing, ERR_PTR(-ENODEV));
}

static void note_release(struct kref *ref)
{
	kt_note('k');
}

/* Most of these need hardware, so they are only compiled and linked. */
static __used void defer_registrations(void *p, int n)
{
	kdefer_scoped(cdev_del, p);
	kdefer_scoped(device_del, p);
	kdefer_scoped(device_destroy, p, n);
	kdefer_scoped(device_unregister, p);
	kdefer_scoped(misc_deregister, p);
	kdefer_scoped(platform_device_unregister, p);
	kdefer_scoped(platform_driver_unregister, p);
	kdefer_scoped(sysfs_remove_group, p, p);
	kdefer_scoped(unregister_chrdev_region, n, n);
}

static __used void defer_memory(void *p, int n)
{
	kdefer_scoped(free_pages, n, n);
	kdefer_scoped(ida_free, p, n);
	kdefer_scoped(kmem_cache_free, p, p);
	kdefer_scoped(kref_put, p, note_release);
	kdefer_scoped(put_unused_fd, n);
	kdefer_scoped(release_mem_region, n, n);
}

static __used void defer_work_and_power(void *p, int n)
{
	kdefer_scoped(cancel_delayed_work_sync, p);
	kdefer_scoped(cancel_work_sync, p);
	kdefer_scoped(enable_irq, n);
	kdefer_scoped(free_irq, n, p);
	kdefer_scoped(clk_disable, p);
	kdefer_scoped(clk_disable_unprepare, p);
	kdefer_scoped(clk_unprepare, p);
	kdefer_scoped(pm_runtime_disable, p);
	kdefer_scoped(pm_runtime_put, p);
	kdefer_scoped(pm_runtime_put_sync, p);
	kdefer_scoped(regulator_disable, p);
}

static __used void defer_dma(void *p, int n)
{
	kdefer_scoped(dma_free_coherent, p, n, p, n);
	kdefer_scoped(dma_pool_free, p, p, n);
	kdefer_scoped(dma_unmap_page, p, n, n, DMA_TO_DEVICE);
	kdefer_scoped(dma_unmap_sg, p, p, n, DMA_TO_DEVICE);
	kdefer_scoped(dma_unmap_single, p, n, n, DMA_TO_DEVICE);
}

#ifdef CONFIG_PCI
static __used void defer_pci(void *p, void __iomem *regs, int n)
{
	kdefer_scoped(pci_clear_master, p);
	kdefer_scoped(pci_dev_put, p);
	kdefer_scoped(pci_disable_device, p);
	kdefer_scoped(pci_free_irq_vectors, p);
	kdefer_scoped(pci_iounmap, p, regs);
	kdefer_scoped(pci_release_region, p, n);
	kdefer_scoped(pci_release_regions, p);
	kdefer_scoped(pci_unregister_driver, p);
}
#endif

static void note_device_release(struct device *dev)
{
	kt_note('d');
	kfree(dev);
}

static int take_references(void *ida)
{
	struct device *dev = kmust(kzalloc(sizeof(*dev), GFP_KERNEL));
	struct kref ref = KREF_INIT(1);

	device_initialize(dev);
	dev->release = note_device_release;
	kdefer_scoped(put_device, dev);
	kdefer_scoped(kref_put, &ref, note_release);
	kdefer_scoped(ida_free, ida, kmust(ida_alloc(ida, GFP_KERNEL)));
	kpanic(-EIO, "on purpose");
}

static void a_panic_drops_references(struct kunit *test)
{
	static DEFINE_IDA(ida);

	KUNIT_EXPECT_KPANIC_ERRNO(test, take_references, &ida, -EIO);
	EXPECT_TRAIL(test, "kd");
	KUNIT_EXPECT_TRUE(test, ida_is_empty(&ida));
}

/* Adds its letter to the trail, as a capital if a panic is running the call. */
DEFINE_KDEFER(note_how, char, event)
{
	kt_note(kpanic_current() ? event - 'a' + 'A' : event);
}

static noinline int build(struct kdefer_teardown *teardown, int result, bool panic)
{
	char event = 'a';

	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kdefer_on_error(kdefer_teardown, teardown);
	while (event <= 'c')
		kdefer_keep(teardown, note_how, event++);
	if (panic)
		kpanic(result, "on purpose");
	kreturn(result);
}

static void kept_calls_wait_for_the_teardown(struct kunit *test)
{
	struct kdefer_teardown teardown = {};

	KUNIT_EXPECT_EQ(test, build(&teardown, 0, false), 0);
	kt_note('.');
	kdefer_teardown(&teardown);
	kt_note('.');
	kdefer_teardown(&teardown);
	EXPECT_TRAIL(test, ".cba.");
}

static void kept_calls_undo_a_failure(struct kunit *test)
{
	struct kdefer_teardown teardown = {};

	KUNIT_EXPECT_EQ(test, build(&teardown, -EIO, false), -EIO);
	KUNIT_EXPECT_EQ(test, build(&teardown, -EBUSY, true), -EBUSY);
	EXPECT_TRAIL(test, "cbaCBA");
}

static int build_and_tear_down(void *teardown)
{
	int err = build(teardown, 0, false);

	kt_note(err == -ENOMEM ? '!' : '.');
	kdefer_teardown(teardown);
	return err;
}

static void a_call_that_cannot_be_kept_runs_at_once(struct kunit *test)
{
	struct kdefer_teardown teardown = {};

	KUNIT_EXPECT_KPANIC_SAFE(test, build_and_tear_down, &teardown);
	EXPECT_TRAIL(test, "a!ba!cba!.cba");
}

DEFINE_KDEFER(raise_later, int, err)
{
	kpanic(err, "on purpose");
}

static int tear_down_badly(void *teardown)
{
	KDEFER_FRAME(int);
	kdefer(kdefer_teardown, teardown);
	kdefer_keep(teardown, note_how, 'a');
	kdefer_keep(teardown, raise_later, -EBUSY);
	kdefer_keep(teardown, note_how, 'b');
	kdefer_keep(teardown, raise_later, -EIO);
	kdefer_keep(teardown, note_how, 'c');
	kreturn(0);
}

static void a_panic_does_not_stop_a_teardown(struct kunit *test)
{
	struct kdefer_teardown teardown = {};

	KUNIT_EXPECT_KPANIC_ERRNO(test, tear_down_badly, &teardown, -EBUSY);
	EXPECT_TRAIL(test, "cBA");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(references_may_be_null_or_errors),
	KUNIT_CASE(a_panic_drops_references),
	KUNIT_CASE(kept_calls_wait_for_the_teardown),
	KUNIT_CASE(kept_calls_undo_a_failure),
	KUNIT_CASE(a_call_that_cannot_be_kept_runs_at_once),
	KUNIT_CASE(a_panic_does_not_stop_a_teardown),
	{}
};

KT_SUITE("driver", cases);
