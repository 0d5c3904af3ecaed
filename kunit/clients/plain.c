// SPDX-License-Identifier: GPL-2.0
/* Examples for the manual: guard() and devres, alone and beside kcheck(), with no panics. */
#include <linux/kdefer/driver.h>

struct sensor {
	struct mutex lock; /* protects the rest */
	struct regulator *supply;
	struct clk *clk;
	void __iomem *regs;
};

static __used u32 sensor_read(struct sensor *sensor)
{
	guard(mutex)(&sensor->lock);
	return readl(sensor->regs);
}

static __used int sensor_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	struct sensor *sensor;

	KDEFER_FRAME(int);
	sensor = kcheck(devm_kzalloc(dev, sizeof(*sensor), GFP_KERNEL));
	sensor->regs = kcheck(devm_platform_ioremap_resource(pdev, 0));
	sensor->clk = kcheck(devm_clk_get(dev, NULL));
	sensor->supply = kcheck(devm_regulator_get(dev, "vdd"));

	mutex_init(&sensor->lock);
	platform_set_drvdata(pdev, sensor);
	kreturn(0);
}

static __used int sensor_power_up(struct sensor *sensor)
{
	guard(mutex)(&sensor->lock);
	KDEFER_FRAME(int);

	kcheck(regulator_enable(sensor->supply));
	kdefer_on_error(regulator_disable, sensor->supply);

	kcheck(clk_prepare_enable(sensor->clk));
	kdefer_on_error(clk_disable_unprepare, sensor->clk);

	kreturn(readl(sensor->regs) ? 0 : -EIO);
}
