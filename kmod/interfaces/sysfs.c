// SPDX-License-Identifier: GPL-2.0-only
/* See docs/ABI/sysfs-class-gpubusy. */
#include <linux/slab.h>

#include <drm/drm_device.h>
#include <drm/drm_file.h>

#include "interfaces.h"

#define MIN_SAMPLE_HZ	100
#define MAX_SAMPLE_HZ	10000

/* engines/NAME/ or units/NAME/ */
struct meter_directory {
	struct gpubusy_gpu *gpu;
	struct gpubusy_meter *meter;
	struct kobj_attribute busy, busy_ns;
	struct attribute *attrs[3];
	struct attribute_group group;
	struct kobject *parent;		/* once it is there */
};

struct gpubusy_sysfs {
	struct gpubusy_gpu *gpu;
	struct device_attribute gpu_busy;
	struct device *nodes[2];	/* those that have been given it */
	struct bin_attribute layout, totals;
	struct kobject *engines, *units;
	struct meter_directory directories[];
};

static struct gpubusy_gpu *to_gpu(struct device *dev)
{
	return container_of(dev, struct gpubusy_gpu, dev);
}

static ssize_t show_percent(struct gpubusy_gpu *gpu, const u8 *percent, char *buf)
{
	int err = gpubusy_watch_lease(gpu, GPUBUSY_LEASE_TOTALS, true);

	/* Pairs with update_percentages(). */
	err = err ?: smp_load_acquire(&gpu->figures.error);
	return err ?: sysfs_emit(buf, "%u\n", READ_ONCE(*percent));
}

static ssize_t show_total(struct gpubusy_gpu *gpu, const atomic64_t *total, char *buf)
{
	return gpubusy_watch_lease(gpu, GPUBUSY_LEASE_TOTALS, true) ?:
	       sysfs_emit(buf, "%llu\n", atomic64_read(total));
}

static ssize_t gpu_busy_show(struct device *node, struct device_attribute *attr, char *buf)
{
	struct gpubusy_gpu *gpu = container_of(attr, struct gpubusy_sysfs, gpu_busy)->gpu;

	return show_percent(gpu, &gpu->figures.busiest, buf);
}

static ssize_t busy_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	struct meter_directory *directory = container_of(attr, struct meter_directory, busy);

	return show_percent(directory->gpu, &directory->meter->percent, buf);
}

static ssize_t busy_ns_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	struct meter_directory *directory = container_of(attr, struct meter_directory, busy_ns);

	return show_total(directory->gpu, &directory->meter->total, buf);
}

static ssize_t measured_ns_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return show_total(to_gpu(dev), &to_gpu(dev)->figures.measured_ns, buf);
}
static DEVICE_ATTR_RO(measured_ns);

static ssize_t state_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	static const char *const names[] = {
		[GPUBUSY_ACTIVE] = "active",
		[GPUBUSY_SUSPENDED] = "suspended",
		[GPUBUSY_UNREADABLE] = "unreadable",
	};
	struct gpubusy_gpu *gpu = to_gpu(dev);

	if (!gpu->nr_engines)
		return sysfs_emit(buf, "unsupported\n");
	return gpubusy_watch_lease(gpu, GPUBUSY_LEASE_TOTALS, true) ?:
	       sysfs_emit(buf, "%s\n", names[READ_ONCE(gpu->watch.state)]);
}
static DEVICE_ATTR_RO(state);

static ssize_t source_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", to_gpu(dev)->source_name);
}
static DEVICE_ATTR_RO(source);

static ssize_t window_ms_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", READ_ONCE(to_gpu(dev)->figures.window_ms));
}

static ssize_t window_ms_store(struct device *dev, struct device_attribute *attr, const char *buf,
			       size_t count)
{
	unsigned int ms;

	if (kstrtouint(buf, 10, &ms) || !ms || ms > GPUBUSY_MAX_WINDOW_MS || ms % GPUBUSY_TICK_MS)
		return -EINVAL;
	WRITE_ONCE(to_gpu(dev)->figures.window_ms, ms);
	return count;
}
static DEVICE_ATTR_RW(window_ms);

static ssize_t sample_hz_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", READ_ONCE(to_gpu(dev)->figures.sample_hz));
}

static ssize_t sample_hz_store(struct device *dev, struct device_attribute *attr, const char *buf,
			       size_t count)
{
	unsigned int hz;

	if (kstrtouint(buf, 10, &hz) || hz < MIN_SAMPLE_HZ || hz > MAX_SAMPLE_HZ)
		return -EINVAL;
	gpubusy_figures_set_sample_hz(to_gpu(dev), hz);
	return count;
}
static DEVICE_ATTR_RW(sample_hz);

static struct attribute *device_attrs[] = {
	&dev_attr_state.attr,
	&dev_attr_source.attr,
	&dev_attr_measured_ns.attr,
	&dev_attr_window_ms.attr,
	&dev_attr_sample_hz.attr,
	NULL
};

static umode_t is_visible(struct kobject *kobj, struct attribute *attr, int index)
{
	bool always = attr == &dev_attr_state.attr || attr == &dev_attr_source.attr;

	return always || to_gpu(kobj_to_dev(kobj))->nr_engines ? attr->mode : 0;
}

static const struct attribute_group device_group = {
	.attrs = device_attrs,
	.is_visible = is_visible,
};

const struct attribute_group *gpubusy_sysfs_groups[] = { &device_group, NULL };

/* In both binary files, sysfs has already cut the request to the file's size. */
static ssize_t layout_read(struct file *file, struct kobject *kobj, compat_bin_attribute *attr,
			   char *buf, loff_t offset, size_t count)
{
	struct gpubusy_gpu *gpu = to_gpu(kobj_to_dev(kobj));
	const size_t size = sizeof(struct gpubusy_counter);
	size_t done, at, part;

	for (done = 0; done < count; done += part) {
		at = offset + done;
		part = min(count - done, size - at % size);
		memcpy(buf + done, (char *)&gpu->meters[at / size]->info + at % size, part);
	}
	return count;
}

static ssize_t totals_read(struct file *file, struct kobject *kobj, compat_bin_attribute *attr,
			   char *buf, loff_t offset, size_t count)
{
	struct gpubusy_gpu *gpu = to_gpu(kobj_to_dev(kobj));
	int err = gpubusy_watch_lease(gpu, GPUBUSY_LEASE_TOTALS, !(file->f_flags & O_NONBLOCK));

	if (err)
		return err;
	mutex_lock(&gpu->lock);
	memcpy(buf, (char *)gpu->figures.record + offset, count);
	mutex_unlock(&gpu->lock);
	return count;
}

static int add_binary_files(struct gpubusy_gpu *gpu)
{
	struct gpubusy_sysfs *sysfs = gpu->sysfs;

	sysfs->layout.read = layout_read;
	sysfs->layout.size = gpu->nr_meters * sizeof(struct gpubusy_counter);
	sysfs->totals.read = totals_read;
	sysfs->totals.size = gpu->figures.record->header.size;
	return device_create_bin_file(&gpu->dev, &sysfs->layout) ?:
	       device_create_bin_file(&gpu->dev, &sysfs->totals);
}

static int add_directory(struct meter_directory *directory, struct kobject *parent)
{
	int err;

	directory->busy = (struct kobj_attribute)__ATTR_RO(busy);
	directory->busy_ns = (struct kobj_attribute)__ATTR_RO(busy_ns);
	sysfs_attr_init(&directory->busy.attr);
	sysfs_attr_init(&directory->busy_ns.attr);
	directory->attrs[0] = &directory->busy.attr;
	directory->attrs[1] = &directory->busy_ns.attr;
	directory->group.name = directory->meter->info.name;
	directory->group.attrs = directory->attrs;
	err = sysfs_create_group(parent, &directory->group);
	if (!err)
		directory->parent = parent;
	return err;
}

static int add_directories(struct gpubusy_gpu *gpu)
{
	struct gpubusy_sysfs *sysfs = gpu->sysfs;
	unsigned int i;
	int err = 0;

	sysfs->engines = kobject_create_and_add("engines", &gpu->dev.kobj);
	sysfs->units = kobject_create_and_add("units", &gpu->dev.kobj);
	if (!sysfs->engines || !sysfs->units)
		return -ENOMEM;
	for (i = 0; i < gpu->nr_totals && !err; i++) {
		struct meter_directory *directory = &sysfs->directories[i];

		directory->gpu = gpu;
		directory->meter = gpu->meters[i];
		if (directory->meter->info.kind == GPUBUSY_ENGINE)
			err = add_directory(directory, sysfs->engines);
		else if (directory->meter->info.kind == GPUBUSY_UNIT)
			err = add_directory(directory, sysfs->units);
	}
	return err;
}

static int add_gpu_busy(struct gpubusy_sysfs *sysfs, unsigned int slot, struct drm_minor *minor)
{
	int err;

	if (!minor)
		return 0;
	err = device_create_file(minor->kdev, &sysfs->gpu_busy);
	if (!err)
		sysfs->nodes[slot] = minor->kdev;
	return err;
}

/* Adds what depends on the GPU. Call gpubusy_sysfs_remove() even if it fails. */
int gpubusy_sysfs_add(struct gpubusy_gpu *gpu)
{
	struct gpubusy_sysfs *sysfs;

	sysfs = kzalloc(struct_size(sysfs, directories, gpu->nr_totals), GFP_KERNEL);
	if (!sysfs)
		return -ENOMEM;
	gpu->sysfs = sysfs;
	sysfs->gpu = gpu;
	sysfs->gpu_busy = (struct device_attribute)__ATTR_RO(gpu_busy);
	sysfs->layout.attr = (struct attribute){ .name = "layout", .mode = 0444 };
	sysfs->totals.attr = (struct attribute){ .name = "totals", .mode = 0444 };
	sysfs_attr_init(&sysfs->gpu_busy.attr);
	sysfs_bin_attr_init(&sysfs->layout);
	sysfs_bin_attr_init(&sysfs->totals);
	return add_binary_files(gpu) ?: add_directories(gpu) ?:
	       add_gpu_busy(sysfs, 0, gpu->drm->primary) ?: add_gpu_busy(sysfs, 1, gpu->drm->render);
}

void gpubusy_sysfs_remove(struct gpubusy_gpu *gpu)
{
	struct gpubusy_sysfs *sysfs = gpu->sysfs;
	unsigned int i;

	if (!sysfs)
		return;
	for (i = 0; i < ARRAY_SIZE(sysfs->nodes); i++)
		if (sysfs->nodes[i])
			device_remove_file(sysfs->nodes[i], &sysfs->gpu_busy);
	for (i = 0; i < gpu->nr_totals; i++) {
		struct meter_directory *directory = &sysfs->directories[i];

		if (directory->parent)
			sysfs_remove_group(directory->parent, &directory->group);
	}
	kobject_put(sysfs->engines);
	kobject_put(sysfs->units);
	device_remove_bin_file(&gpu->dev, &sysfs->layout);
	device_remove_bin_file(&gpu->dev, &sysfs->totals);
	kfree(sysfs);
	gpu->sysfs = NULL;
}
