// SPDX-License-Identifier: GPL-2.0-only
/* /dev/gpubusyN: checks what a reader asks for, and that it may. See docs/ABI/dev-gpubusy. */
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/uaccess.h>

#include "interfaces.h"
#include "stream.h"

static_assert(sizeof(struct gpubusy_stream) == 32);

int gpubusy_stream_paranoid = 1;

static struct gpubusy_gpu *gpu_of(const struct inode *inode)
{
	return container_of(inode->i_cdev, struct gpubusy_gpu, cdev);
}

static struct gpubusy_reader *reader_of(struct file *file)
{
	/* Pairs with the cmpxchg() in start(). */
	return smp_load_acquire(&file->private_data);
}

/* Also makes the default selection explicit. */
static int check_config(const struct gpubusy_gpu *gpu, struct gpubusy_stream *config)
{
	const struct gpubusy_sampler *sampler = &gpu->sampler;
	bool selects = config->engines || config->registers;

	if ((config->flags & ~(GPUBUSY_STREAM_JOBS | GPUBUSY_STREAM_TOTALS)) ||
	    config->sample_hz > GPUBUSY_MAX_SAMPLE_HZ || config->wakeup_bytes > GPUBUSY_MAX_WAKEUP ||
	    memchr_inv(config->pad, 0, sizeof(config->pad)) ||
	    (!config->sample_hz && (selects || !config->flags)))
		return -EINVAL;
	if ((config->sample_hz && !sampler->engines) ||
	    ((config->flags & GPUBUSY_STREAM_JOBS) && !gpu->has_jobs))
		return -EOPNOTSUPP;
	if ((config->engines & ~sampler->engines) || (u64)config->registers >> sampler->nr_registers)
		return -EINVAL;
	if (config->sample_hz && !selects)
		config->engines = sampler->engines;
	return 0;
}

/* Fine timing tells one user what another is drawing or typing. */
static bool is_allowed(const struct gpubusy_gpu *gpu, const struct gpubusy_stream *config)
{
	unsigned long reads = gpubusy_stream_reads(gpu, config);
	bool privileged = READ_ONCE(gpubusy_stream_paranoid);
	unsigned int i;

	for_each_set_bit(i, &reads, GPUBUSY_MAX_REGISTERS)
		privileged |= gpu->sampler.registers[i].privileged;
	return !privileged || perfmon_capable();
}

static int start(struct file *file, struct gpubusy_stream __user *argument)
{
	struct gpubusy_gpu *gpu = gpu_of(file_inode(file));
	struct gpubusy_reader *reader;
	struct gpubusy_stream config;
	int err;

	if (copy_from_user(&config, argument, sizeof(config)))
		return -EFAULT;
	err = check_config(gpu, &config);
	if (err)
		return err;
	if (!is_allowed(gpu, &config))
		return -EACCES;
	if (reader_of(file))
		return -EBUSY;

	reader = gpubusy_reader_start(gpu, &config);
	if (IS_ERR(reader))
		return PTR_ERR(reader);
	if (!cmpxchg(&file->private_data, NULL, reader))
		return 0;
	gpubusy_reader_stop(reader);
	return -EBUSY;
}

static long gpubusy_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct gpubusy_gpu *gpu = gpu_of(file_inode(file));

	if (READ_ONCE(gpu->gone))
		return -ENODEV;
	if (command == GPUBUSY_IOC_START)
		return start(file, (void __user *)argument);
	if (command == GPUBUSY_IOC_CLIENTS)
		return gpubusy_clients_ioctl(gpu, (void __user *)argument,
					     !(file->f_flags & O_NONBLOCK));

	/* One of ours, but with a structure of another size. */
	command &= ~IOCSIZE_MASK;
	return command == (GPUBUSY_IOC_START & ~IOCSIZE_MASK) ||
	       command == (GPUBUSY_IOC_CLIENTS & ~IOCSIZE_MASK) ? -EINVAL : -ENOTTY;
}

static ssize_t gpubusy_read(struct file *file, char __user *to, size_t room, loff_t *offset)
{
	struct gpubusy_reader *reader = reader_of(file);

	if (!reader)
		return READ_ONCE(gpu_of(file_inode(file))->gone) ? -ENODEV : -EINVAL;
	return gpubusy_reader_read(reader, to, room, !(file->f_flags & O_NONBLOCK));
}

static __poll_t gpubusy_poll(struct file *file, poll_table *table)
{
	struct gpubusy_reader *reader = reader_of(file);

	return reader ? gpubusy_reader_poll(reader, file, table) : EPOLLERR;
}

/* The open file holds the cdev, which holds the GPU's object. */
static int gpubusy_release(struct inode *inode, struct file *file)
{
	if (file->private_data)
		gpubusy_reader_stop(file->private_data);
	return 0;
}

const struct file_operations gpubusy_fops = {
	.owner = THIS_MODULE,
	.open = stream_open,
	.release = gpubusy_release,
	.read = gpubusy_read,
	.poll = gpubusy_poll,
	.unlocked_ioctl = gpubusy_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
