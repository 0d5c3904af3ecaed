// SPDX-License-Identifier: GPL-2.0
/*
 * An ordinary driver for QEMU's "edu" PCI device, with a bug in its interrupt handler.
 *
 * Reading /dev/factorial has the device compute the factorial of the parameter "number".
 * Writing to it has the device raise an interrupt, which the handler does not expect.
 */
#include <linux/interrupt.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/pci.h>

#define EDU_FACTORIAL		0x08
#define EDU_STATUS		0x20
#define  EDU_STATUS_IRQ		BIT(7)
#define EDU_IRQ_PENDING		0x24
#define EDU_IRQ_RAISE		0x60
#define EDU_IRQ_ACK		0x64

static unsigned int number = 5;
module_param(number, uint, 0644);
MODULE_PARM_DESC(number, "Whose factorial is computed");

static unsigned int base = 10;
module_param(base, uint, 0);
MODULE_PARM_DESC(base, "16 prints the result in hexadecimal");

struct request {
	u32 result;
	struct completion done;
};

struct card {
	struct miscdevice node;
	void __iomem *regs;
	struct mutex turn;		/* lets one reader have the device */
	spinlock_t lock;		/* protects @request */
	struct request *request;
};

static irqreturn_t card_interrupt(int irq, void *data)
{
	struct card *card = data;
	u32 pending = readl(card->regs + EDU_IRQ_PENDING);

	if (!pending)
		return IRQ_NONE;
	writel(pending, card->regs + EDU_IRQ_ACK);

	spin_lock(&card->lock);
	/* This is the bug: if nobody is reading, there is no request. */
	card->request->result = readl(card->regs + EDU_FACTORIAL);
	complete(&card->request->done);
	spin_unlock(&card->lock);
	return IRQ_HANDLED;
}

static void set_request(struct card *card, struct request *request)
{
	spin_lock_irq(&card->lock);
	card->request = request;
	spin_unlock_irq(&card->lock);
}

static ssize_t card_read(struct file *file, char __user *to, size_t size, loff_t *pos)
{
	struct card *card = container_of(file->private_data, struct card, node);
	struct request request;
	bool answered;
	char text[16];

	init_completion(&request.done);
	mutex_lock(&card->turn);
	set_request(card, &request);
	writel(EDU_STATUS_IRQ, card->regs + EDU_STATUS);
	writel(number, card->regs + EDU_FACTORIAL);
	answered = wait_for_completion_timeout(&request.done, 10 * HZ);
	set_request(card, NULL);
	mutex_unlock(&card->turn);
	if (!answered)
		return -ETIMEDOUT;

	return simple_read_from_buffer(to, size, pos, text,
			scnprintf(text, sizeof(text), base == 16 ? "%#x\n" : "%u\n",
				  request.result));
}

static ssize_t card_write(struct file *file, const char __user *from, size_t size, loff_t *pos)
{
	struct card *card = container_of(file->private_data, struct card, node);

	writel(1, card->regs + EDU_IRQ_RAISE);
	return size;
}

static const struct file_operations card_ops = {
	.owner = THIS_MODULE, .read = card_read, .write = card_write,
};

static int card_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct card *card = devm_kzalloc(&pdev->dev, sizeof(*card), GFP_KERNEL);
	int err;

	if (!card)
		return -ENOMEM;
	err = pcim_enable_device(pdev);
	if (err)
		return err;
	card->regs = pcim_iomap(pdev, 0, 0);
	if (!card->regs)
		return -ENOMEM;
	mutex_init(&card->turn);
	spin_lock_init(&card->lock);
	err = devm_request_irq(&pdev->dev, pdev->irq, card_interrupt, IRQF_SHARED,
			       pci_name(pdev), card);
	if (err)
		return err;

	card->node = (struct miscdevice){
		.minor = MISC_DYNAMIC_MINOR, .name = KBUILD_MODNAME, .fops = &card_ops,
		.parent = &pdev->dev,
	};
	pci_set_drvdata(pdev, card);
	return misc_register(&card->node);
}

static void card_remove(struct pci_dev *pdev)
{
	struct card *card = pci_get_drvdata(pdev);

	misc_deregister(&card->node);
}

static const struct pci_device_id card_ids[] = { { PCI_DEVICE(0x1234, 0x11e8) }, {} };

static struct pci_driver card_driver = {
	.name = KBUILD_MODNAME, .id_table = card_ids, .probe = card_probe, .remove = card_remove,
};
module_pci_driver(card_driver);

MODULE_DESCRIPTION("An ordinary PCI driver with a bug");
MODULE_LICENSE("GPL");
