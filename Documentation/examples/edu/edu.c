// SPDX-License-Identifier: GPL-2.0
/*
 * A driver for QEMU's "edu" PCI device.
 *
 * Reading and writing /dev/edu-<address> moves data from and to the device's
 * memory by DMA.  Writing n to that device's "factorial" attribute has it
 * compute n!, which the attribute then shows.  Both end with an interrupt.
 */
#include <linux/completion.h>
#include <linux/kdefer/driver.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#define EDU_FACTORIAL		0x08
#define EDU_STATUS		0x20
#define  EDU_STATUS_IRQ		BIT(7)	/* interrupt after a factorial */
#define EDU_IRQ_PENDING		0x24
#define EDU_IRQ_ACK		0x64
#define EDU_DMA_SOURCE		0x80
#define EDU_DMA_TARGET		0x88
#define EDU_DMA_COUNT		0x90
#define EDU_DMA_COMMAND		0x98
#define  EDU_DMA_START		BIT(0)
#define  EDU_DMA_TO_HOST	BIT(1)
#define  EDU_DMA_IRQ		BIT(2)

#define EDU_MEMORY		0x40000	/* as the DMA engine addresses it */
#define EDU_MEMORY_USED		SZ_2K	/* of 4 KiB; old QEMUs abort on the last byte */
#define EDU_MAX_FACTORIAL	12	/* the result has 32 bits */
#define EDU_TIMEOUT		(10 * HZ)

static bool dma32;
module_param(dma32, bool, 0444);
MODULE_PARM_DESC(dma32, "The device has dma_mask=0xffffffff, not the usual 28 bits");

struct edu {
	struct kref ref;		/* the binding, and each open file */
	struct kdefer_teardown teardown;
	struct miscdevice misc;
	char name[32];
	struct completion done;

	struct mutex lock;		/* one command at a time; protects the rest */
	bool usable;			/* if false, what follows may be gone */
	void __iomem *regs;
	void *buffer;
	dma_addr_t buffer_dma;
};

static void edu_free(struct kref *ref)
{
	kfree(container_of(ref, struct edu, ref));
}

static irqreturn_t edu_interrupt(int irq, void *data)
{
	struct edu *edu = data;
	u32 pending = readl(edu->regs + EDU_IRQ_PENDING);

	if (!pending)
		return IRQ_NONE;
	writel(pending, edu->regs + EDU_IRQ_ACK);
	complete(&edu->done);
	return IRQ_HANDLED;
}

/* Returns with the lock held if, and only if, it succeeds. */
static int edu_lock(struct edu *edu)
{
	KDEFER_FRAME(int);
	kcheck(mutex_lock_interruptible(&edu->lock));
	kdefer_on_error(mutex_unlock, &edu->lock);
	kreturn(edu->usable ? 0 : -ENODEV);
}

/* Waits for the command in progress, and refuses all later ones. */
DEFINE_KDEFER(edu_stop, struct edu *, edu)
{
	mutex_lock(&edu->lock);
	edu->usable = false;
	mutex_unlock(&edu->lock);
}

static int edu_command(struct edu *edu, unsigned int reg, u32 value)
{
	reinit_completion(&edu->done);
	writel(value, edu->regs + reg);
	if (wait_for_completion_timeout(&edu->done, EDU_TIMEOUT))
		return 0;

	edu->usable = false; /* it may still be using the buffer */
	return -ETIMEDOUT;
}

static int edu_dma(struct edu *edu, u64 target, u64 source, size_t count, u32 direction)
{
	writeq(source, edu->regs + EDU_DMA_SOURCE);
	writeq(target, edu->regs + EDU_DMA_TARGET);
	writeq(count, edu->regs + EDU_DMA_COUNT);
	return edu_command(edu, EDU_DMA_COMMAND, EDU_DMA_START | EDU_DMA_IRQ | direction);
}

static struct edu *edu_of(struct miscdevice *misc)
{
	return container_of(misc, struct edu, misc);
}

/* How many of @count bytes fit in the device's memory at @pos. */
static size_t edu_fit(loff_t pos, size_t count)
{
	return pos < EDU_MEMORY_USED ? min_t(size_t, count, EDU_MEMORY_USED - pos) : 0;
}

static ssize_t edu_read(struct file *file, char __user *to, size_t count, loff_t *pos)
{
	struct edu *edu = edu_of(file->private_data);
	size_t n = edu_fit(*pos, count);

	KDEFER_FRAME(ssize_t);
	kcheck(edu_lock(edu));
	kdefer(mutex_unlock, &edu->lock);

	if (!n)
		kreturn(0);
	kcheck(edu_dma(edu, edu->buffer_dma, EDU_MEMORY + *pos, n, EDU_DMA_TO_HOST));
	if (copy_to_user(to, edu->buffer, n))
		kreturn(-EFAULT);
	*pos += n;
	kreturn(n);
}

static ssize_t edu_write(struct file *file, const char __user *from, size_t count, loff_t *pos)
{
	struct edu *edu = edu_of(file->private_data);
	size_t n = edu_fit(*pos, count);

	KDEFER_FRAME(ssize_t);
	kcheck(edu_lock(edu));
	kdefer(mutex_unlock, &edu->lock);

	if (!n)
		kreturn(count ? -ENOSPC : 0);
	if (copy_from_user(edu->buffer, from, n))
		kreturn(-EFAULT);
	kcheck(edu_dma(edu, EDU_MEMORY + *pos, edu->buffer_dma, n, 0));
	*pos += n;
	kreturn(n);
}

/* misc_deregister() waits for this, so the binding's reference is still there. */
static int edu_open(struct inode *inode, struct file *file)
{
	kref_get(&edu_of(file->private_data)->ref);
	return nonseekable_open(inode, file);
}

static int edu_release(struct inode *inode, struct file *file)
{
	kref_put(&edu_of(file->private_data)->ref, edu_free);
	return 0;
}

static const struct file_operations edu_fops = {
	.owner = THIS_MODULE,
	.open = edu_open,
	.release = edu_release,
	.read = edu_read,
	.write = edu_write,
};

static ssize_t factorial_show(struct device *dev, struct device_attribute *attr, char *text)
{
	struct edu *edu = edu_of(dev_get_drvdata(dev));

	KDEFER_FRAME(ssize_t);
	kcheck(edu_lock(edu));
	kdefer(mutex_unlock, &edu->lock);
	kreturn(sysfs_emit(text, "%u\n", readl(edu->regs + EDU_FACTORIAL)));
}

static ssize_t factorial_store(struct device *dev, struct device_attribute *attr,
			       const char *text, size_t count)
{
	struct edu *edu = edu_of(dev_get_drvdata(dev));
	u32 n;

	KDEFER_FRAME(ssize_t);
	kcheck(kstrtou32(text, 10, &n));
	if (n > EDU_MAX_FACTORIAL)
		kreturn(-ERANGE);

	kcheck(edu_lock(edu));
	kdefer(mutex_unlock, &edu->lock);

	writel(EDU_STATUS_IRQ, edu->regs + EDU_STATUS);
	kcheck(edu_command(edu, EDU_FACTORIAL, n));
	kreturn(count);
}

static DEVICE_ATTR_RW(factorial);

static struct attribute *edu_attrs[] = { &dev_attr_factorial.attr, NULL };
ATTRIBUTE_GROUPS(edu);

static void edu_init(struct edu *edu, struct device *dev)
{
	kref_init(&edu->ref);
	mutex_init(&edu->lock);
	init_completion(&edu->done);
	snprintf(edu->name, sizeof(edu->name), "edu-%s", dev_name(dev));
	edu->misc = (struct miscdevice){
		.minor = MISC_DYNAMIC_MINOR,
		.name = edu->name,
		.fops = &edu_fops,
		.groups = edu_groups,
		.parent = dev,
	};
}

static int edu_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct device *dev = &pdev->dev;
	struct kdefer_teardown *undo;
	struct edu *edu;
	int irq;

	KDEFER_FRAME(int);
	edu = kcheck(kzalloc(sizeof(*edu), GFP_KERNEL));
	edu_init(edu, dev);
	kdefer_on_error(kref_put, &edu->ref, edu_free);

	undo = &edu->teardown;
	kdefer_on_error(kdefer_teardown, undo);

	kcheck(pci_enable_device(pdev));
	kdefer_keep(undo, pci_disable_device, pdev);

	kcheck(pci_request_regions(pdev, KBUILD_MODNAME));
	kdefer_keep(undo, pci_release_regions, pdev);

	edu->regs = kcheck(pci_iomap(pdev, 0, 0));
	kdefer_keep(undo, pci_iounmap, pdev, edu->regs);

	kcheck(dma_set_mask_and_coherent(dev, DMA_BIT_MASK(dma32 ? 32 : 28)));
	edu->buffer = kcheck(dma_alloc_coherent(dev, EDU_MEMORY_USED, &edu->buffer_dma,
						GFP_KERNEL));
	kdefer_keep(undo, dma_free_coherent, dev, EDU_MEMORY_USED, edu->buffer, edu->buffer_dma);

	pci_set_master(pdev);
	kdefer_keep(undo, pci_clear_master, pdev);

	kcheck(pci_alloc_irq_vectors(pdev, 1, 1, PCI_IRQ_ALL_TYPES));
	kdefer_keep(undo, pci_free_irq_vectors, pdev);

	irq = kcheck(pci_irq_vector(pdev, 0));
	kcheck(request_irq(irq, edu_interrupt, IRQF_SHARED, edu->name, edu));
	kdefer_keep(undo, free_irq, irq, edu);

	edu->usable = true;
	kdefer_keep(undo, edu_stop, edu);

	kcheck(misc_register(&edu->misc));
	kdefer_keep(undo, misc_deregister, &edu->misc);

	pci_set_drvdata(pdev, edu);
	kreturn(0);
}

static void edu_remove(struct pci_dev *pdev)
{
	struct edu *edu = pci_get_drvdata(pdev);

	kdefer_teardown(&edu->teardown);
	kref_put(&edu->ref, edu_free);
}

static const struct pci_device_id edu_ids[] = {
	{ PCI_DEVICE(0x1234, 0x11e8) },
	{}
};
MODULE_DEVICE_TABLE(pci, edu_ids);

static struct pci_driver edu_driver = {
	.name = KBUILD_MODNAME,
	.id_table = edu_ids,
	.probe = edu_probe,
	.remove = edu_remove,
};
module_pci_driver(edu_driver);

MODULE_DESCRIPTION("Driver for QEMU's edu device, as an example of kdefer");
MODULE_LICENSE("GPL");
