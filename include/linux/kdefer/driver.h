/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_KDEFER_DRIVER_H
#define _LINUX_KDEFER_DRIVER_H

/**
 * DOC: Names for drivers
 *
 * Each name takes the arguments of the kernel function of that name, and drops
 * its result.  Those of the first group do nothing for NULL or an ERR_PTR().
 * DEFINE_KDEFER_FN() makes any other in one line.
 */

#include <linux/cdev.h>
#include <linux/clk.h>
#include <linux/debugfs.h>
#include <linux/device.h>
#include <linux/dma-mapping.h>
#include <linux/dmapool.h>
#include <linux/firmware.h>
#include <linux/fs.h>
#include <linux/idr.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/ioport.h>
#include <linux/kdefer.h>
#include <linux/kdefer/teardown.h>
#include <linux/kref.h>
#include <linux/kthread.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/pci.h>
#include <linux/platform_device.h>
#include <linux/pm_runtime.h>
#include <linux/property.h>
#include <linux/regulator/consumer.h>
#include <linux/workqueue.h>

/* References and objects, which may be NULL or an ERR_PTR() */
__DEFINE_KDEFER_RELEASE(class_destroy, struct class *);
__DEFINE_KDEFER_RELEASE(clk_put, struct clk *);
__DEFINE_KDEFER_RELEASE(debugfs_remove, struct dentry *);
__DEFINE_KDEFER_RELEASE(destroy_workqueue, struct workqueue_struct *);
__DEFINE_KDEFER_RELEASE(dma_pool_destroy, struct dma_pool *);
__DEFINE_KDEFER_RELEASE(fwnode_handle_put, struct fwnode_handle *);
__DEFINE_KDEFER_RELEASE(iounmap, void __iomem *);
__DEFINE_KDEFER_RELEASE(kmem_cache_destroy, struct kmem_cache *);
__DEFINE_KDEFER_RELEASE(kobject_put, struct kobject *);
__DEFINE_KDEFER_RELEASE(kthread_stop, struct task_struct *);
__DEFINE_KDEFER_RELEASE(memunmap, void *);
__DEFINE_KDEFER_RELEASE(module_put, struct module *);
__DEFINE_KDEFER_RELEASE(of_node_put, struct device_node *);
__DEFINE_KDEFER_RELEASE(put_device, struct device *);
__DEFINE_KDEFER_RELEASE(regulator_put, struct regulator *);
__DEFINE_KDEFER_RELEASE(release_firmware, const struct firmware *);

/* Registrations */
DEFINE_KDEFER_FN(cdev_del, struct cdev *);
DEFINE_KDEFER_FN(device_del, struct device *);
DEFINE_KDEFER_FN(device_destroy, struct class *, dev_t);
DEFINE_KDEFER_FN(device_unregister, struct device *);
DEFINE_KDEFER_FN(misc_deregister, struct miscdevice *);
DEFINE_KDEFER_FN(platform_device_unregister, struct platform_device *);
DEFINE_KDEFER_FN(platform_driver_unregister, struct platform_driver *);
DEFINE_KDEFER_FN(sysfs_remove_group, struct kobject *, const struct attribute_group *);
DEFINE_KDEFER_FN(unregister_chrdev_region, dev_t, unsigned int);

/* Memory, numbers and counts */
DEFINE_KDEFER_FN(free_pages, unsigned long, unsigned int);
DEFINE_KDEFER_FN(ida_free, struct ida *, unsigned int);
DEFINE_KDEFER_FN(kmem_cache_free, struct kmem_cache *, void *);
DEFINE_KDEFER_FN(kref_put, struct kref *, void (*)(struct kref *));
DEFINE_KDEFER_FN(put_unused_fd, unsigned int);
DEFINE_KDEFER_FN(release_mem_region, resource_size_t, resource_size_t);

/* Interrupts and work */
DEFINE_KDEFER_FN(cancel_delayed_work_sync, struct delayed_work *);
DEFINE_KDEFER_FN(cancel_work_sync, struct work_struct *);
DEFINE_KDEFER_FN(enable_irq, unsigned int);
DEFINE_KDEFER_FN(free_irq, unsigned int, void *);

/* Clocks and power */
DEFINE_KDEFER_FN(clk_disable, struct clk *);
DEFINE_KDEFER_FN(clk_disable_unprepare, struct clk *);
DEFINE_KDEFER_FN(clk_unprepare, struct clk *);
DEFINE_KDEFER_FN(pm_runtime_disable, struct device *);
DEFINE_KDEFER_FN(pm_runtime_put, struct device *);
DEFINE_KDEFER_FN(pm_runtime_put_sync, struct device *);
DEFINE_KDEFER_FN(regulator_disable, struct regulator *);

/* DMA */
DEFINE_KDEFER_FN(dma_free_coherent, struct device *, size_t, void *, dma_addr_t);
DEFINE_KDEFER_FN(dma_pool_free, struct dma_pool *, void *, dma_addr_t);
DEFINE_KDEFER_FN(dma_unmap_page, struct device *, dma_addr_t, size_t, enum dma_data_direction);
DEFINE_KDEFER_FN(dma_unmap_sg, struct device *, struct scatterlist *, int,
		 enum dma_data_direction);
DEFINE_KDEFER_FN(dma_unmap_single, struct device *, dma_addr_t, size_t, enum dma_data_direction);

#ifdef CONFIG_PCI
DEFINE_KDEFER_FN(pci_clear_master, struct pci_dev *);
DEFINE_KDEFER_FN(pci_dev_put, struct pci_dev *);
DEFINE_KDEFER_FN(pci_disable_device, struct pci_dev *);
DEFINE_KDEFER_FN(pci_free_irq_vectors, struct pci_dev *);
DEFINE_KDEFER_FN(pci_iounmap, struct pci_dev *, void __iomem *);
DEFINE_KDEFER_FN(pci_release_region, struct pci_dev *, int);
DEFINE_KDEFER_FN(pci_release_regions, struct pci_dev *);
DEFINE_KDEFER_FN(pci_unregister_driver, struct pci_driver *);
#endif

#endif /* _LINUX_KDEFER_DRIVER_H */
