// SPDX-License-Identifier: LGPL-2.1-or-later
/* Memory, clocks, power and temperature, from the drivers' files. */
#include <errno.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "internal.h"

static const char *const names[SENSOR_COUNT] = {
	[GPUBUSY_VRAM_USED] = "vram_used_bytes",
	[GPUBUSY_VRAM_TOTAL] = "vram_total_bytes",
	[GPUBUSY_VISIBLE_VRAM_USED] = "visible_vram_used_bytes",
	[GPUBUSY_VISIBLE_VRAM_TOTAL] = "visible_vram_total_bytes",
	[GPUBUSY_GTT_USED] = "gtt_used_bytes",
	[GPUBUSY_GTT_TOTAL] = "gtt_total_bytes",
	[GPUBUSY_CORE_CLOCK] = "core_clock_mhz",
	[GPUBUSY_CORE_CLOCK_MAX] = "core_clock_max_mhz",
	[GPUBUSY_MEMORY_CLOCK] = "memory_clock_mhz",
	[GPUBUSY_MEMORY_CLOCK_MAX] = "memory_clock_max_mhz",
	[GPUBUSY_POWER] = "power_watts",
	[GPUBUSY_POWER_LIMIT] = "power_limit_watts",
	[GPUBUSY_TEMPERATURE] = "temperature_celsius",
	[GPUBUSY_FAN] = "fan_rpm",
	[GPUBUSY_VOLTAGE] = "voltage_mv",
	[GPUBUSY_NORTHBRIDGE_VOLTAGE] = "northbridge_voltage_mv",
	[GPUBUSY_UVD_VCLK] = "uvd_vclk_mhz",
	[GPUBUSY_UVD_DCLK] = "uvd_dclk_mhz",
	[GPUBUSY_VCE_ECCLK] = "vce_ecclk_mhz",
	[GPUBUSY_FIRMWARE_LOAD] = "firmware_load_percent",
	[GPUBUSY_MEMORY_LOAD] = "memory_load_percent",
	[GPUBUSY_BYTES_MOVED] = "moved_bytes",
	[GPUBUSY_EVICTIONS] = "evictions",
	[GPUBUSY_FENCES_SIGNALED] = "fences_signaled",
	[GPUBUSY_FENCES_EMITTED] = "fences_emitted",
	[GPUBUSY_PACKAGE_POWER] = "package_power_watts",
};

enum place { DEVICE, CARD, HWMON, GRAPHICS_RAPL, PACKAGE_RAPL, PLACE_COUNT };

#define WAKES		(1 << 0)	/* a read resumes the GPU, or restarts its autosuspend timer */
#define CONSTANT	(1 << 1)
#define ENERGY		(1 << 2)	/* a running total, of which the rate is wanted */
#define LEVELS		(1 << 3)	/* amdgpu's list of clocks, of which the highest is wanted */

/* For each sensor, the first file that exists is used. */
static const struct sensor_file {
	enum gpubusy_sensor sensor;
	enum place place;
	const char *driver;		/* NULL for any */
	const char *name;
	double scale;
	unsigned int flags;
} files[] = {
	{ GPUBUSY_VRAM_USED, DEVICE, "amdgpu", "mem_info_vram_used", 1, 0 },
	{ GPUBUSY_VRAM_TOTAL, DEVICE, "amdgpu", "mem_info_vram_total", 1, CONSTANT },
	{ GPUBUSY_VISIBLE_VRAM_USED, DEVICE, "amdgpu", "mem_info_vis_vram_used", 1, 0 },
	{ GPUBUSY_VISIBLE_VRAM_TOTAL, DEVICE, "amdgpu", "mem_info_vis_vram_total", 1, CONSTANT },
	{ GPUBUSY_GTT_USED, DEVICE, "amdgpu", "mem_info_gtt_used", 1, 0 },
	{ GPUBUSY_GTT_TOTAL, DEVICE, "amdgpu", "mem_info_gtt_total", 1, CONSTANT },
	{ GPUBUSY_CORE_CLOCK, CARD, "i915", "gt_act_freq_mhz", 1, 0 },
	{ GPUBUSY_CORE_CLOCK, DEVICE, "xe", "tile0/gt0/freq0/act_freq", 1, WAKES },
	{ GPUBUSY_CORE_CLOCK, HWMON, NULL, "freq1_input", 1e-6, WAKES },
	{ GPUBUSY_CORE_CLOCK_MAX, CARD, "i915", "gt_RP0_freq_mhz", 1, CONSTANT },
	{ GPUBUSY_CORE_CLOCK_MAX, DEVICE, "xe", "tile0/gt0/freq0/rp0_freq", 1, WAKES | CONSTANT },
	{ GPUBUSY_CORE_CLOCK_MAX, DEVICE, "amdgpu", "pp_dpm_sclk", 1, WAKES | CONSTANT | LEVELS },
	{ GPUBUSY_MEMORY_CLOCK, HWMON, "amdgpu", "freq2_input", 1e-6, WAKES },
	{ GPUBUSY_MEMORY_CLOCK_MAX, DEVICE, "amdgpu", "pp_dpm_mclk", 1, WAKES | CONSTANT | LEVELS },
	{ GPUBUSY_POWER, HWMON, NULL, "power1_average", 1e-6, WAKES },
	{ GPUBUSY_POWER, HWMON, NULL, "power1_input", 1e-6, WAKES },
	{ GPUBUSY_POWER, HWMON, NULL, "energy1_input", 1e-6, WAKES | ENERGY },
	{ GPUBUSY_POWER, HWMON, NULL, "energy2_input", 1e-6, WAKES | ENERGY },
	{ GPUBUSY_POWER, GRAPHICS_RAPL, NULL, "energy_uj", 1e-6, ENERGY },
	/* xe's "cap" is for bursts, and some of its cards limit only the package. */
	{ GPUBUSY_POWER_LIMIT, HWMON, "amdgpu", "power1_cap", 1e-6, WAKES },
	{ GPUBUSY_POWER_LIMIT, HWMON, NULL, "power1_max", 1e-6, WAKES },
	{ GPUBUSY_POWER_LIMIT, HWMON, "xe", "power2_max", 1e-6, WAKES },
	{ GPUBUSY_TEMPERATURE, HWMON, NULL, "temp1_input", 1e-3, WAKES },
	{ GPUBUSY_TEMPERATURE, HWMON, NULL, "temp2_input", 1e-3, WAKES },
	{ GPUBUSY_FAN, HWMON, NULL, "fan1_input", 1, WAKES },
	{ GPUBUSY_VOLTAGE, HWMON, NULL, "in0_input", 1, WAKES },
	{ GPUBUSY_VOLTAGE, HWMON, "xe", "in1_input", 1, WAKES },
	{ GPUBUSY_NORTHBRIDGE_VOLTAGE, HWMON, "amdgpu", "in1_input", 1, WAKES },
	{ GPUBUSY_FIRMWARE_LOAD, DEVICE, "amdgpu", "gpu_busy_percent", 1, WAKES },
	{ GPUBUSY_MEMORY_LOAD, DEVICE, "amdgpu", "mem_busy_percent", 1, WAKES },
	{ GPUBUSY_PACKAGE_POWER, PACKAGE_RAPL, NULL, "energy_uj", 1e-6, ENERGY },
};

const char *gpubusy_sensor_name(enum gpubusy_sensor sensor)
{
	return sensor < SENSOR_COUNT ? names[sensor] : NULL;
}

double gpubusy_gpu_sensor(struct gpubusy_gpu *gpu, enum gpubusy_sensor sensor)
{
	double value = sensor < SENSOR_COUNT ? gpu->sensors[sensor].value : NAN;

	if (isnan(value))
		errno = sensor < SENSOR_COUNT ? gpu->sensors[sensor].error : ENODATA;
	return value;
}

void set_sensor(struct gpubusy_gpu *gpu, enum gpubusy_sensor sensor, double value)
{
	gpu->sensors[sensor].value = value;
}

void set_sensor_error(struct gpubusy_gpu *gpu, enum gpubusy_sensor sensor, int error)
{
	/* amdgpu answers EPERM or EBUSY while it is asleep or in reset. */
	if (error == EPERM || error == EBUSY)
		error = EAGAIN;
	gpu->sensors[sensor].value = NAN;
	gpu->sensors[sensor].error = error == EAGAIN || error == EACCES ? error : ENODATA;
}

void clear_sensors(struct gpubusy_gpu *gpu)
{
	for (int i = 0; i < SENSOR_COUNT; i++)
		set_sensor_error(gpu, i, ENODATA);
}

/* The first directory that matches, and whose file "name" holds @name if that is not NULL. */
static void find_directory(char found[PATH_MAX], const char *parent, const char *child,
			   const char *name)
{
	char text[32];
	glob_t matches;

	snprintf(found, PATH_MAX, "%s/%s", parent, child);
	if (glob(found, 0, NULL, &matches)) {
		*found = '\0';
		return;
	}
	*found = '\0';
	for (size_t i = 0; i < matches.gl_pathc && !*found; i++)
		if (!name || (read_text(text, sizeof(text), "%s/name", matches.gl_pathv[i]) > 0 &&
			      !strcmp(text, name)))
			snprintf(found, PATH_MAX, "%s", matches.gl_pathv[i]);
	globfree(&matches);
}

static void open_sensors(struct gpubusy_gpu *gpu)
{
	char places[PLACE_COUNT][PATH_MAX] = {};

	stpcpy(places[DEVICE], gpu->device);
	snprintf(places[CARD], PATH_MAX, DRM_CLASS "/card%d", gpu->info.card);
	/* i915 has another for each GT. */
	find_directory(places[HWMON], gpu->device, "hwmon/hwmon*", has_driver(gpu, "i915") ? "i915" : NULL);
	/* Intel's integrated GPU, whose power the CPU's package meters. */
	if (gpu->info.vendor_id == 0x8086 && !strcmp(gpu->address, "0000:00:02.0")) {
		find_directory(places[GRAPHICS_RAPL], "/sys/class/powercap", "intel-rapl:0:*", "uncore");
		find_directory(places[PACKAGE_RAPL], "/sys/class/powercap", "intel-rapl:0", NULL);
	}
	for (const struct sensor_file *file = files; file < files + ARRAY_SIZE(files); file++) {
		struct sensor *sensor = &gpu->sensors[file->sensor];

		if (sensor->file || !*places[file->place] ||
		    (file->driver && !has_driver(gpu, file->driver)))
			continue;
		sensor->fd = open_path(O_RDONLY, "%s/%s", places[file->place], file->name);
		sensor->last_raw = NAN;
		if (sensor->fd >= 0 || errno == EACCES)
			sensor->file = file;
	}
	gpu->sensors_found = true;
}

void close_sensors(struct gpubusy_gpu *gpu)
{
	for (struct sensor *sensor = gpu->sensors; sensor < gpu->sensors + SENSOR_COUNT; sensor++) {
		if (sensor->file)
			close_file(&sensor->fd);
		sensor->file = NULL;
	}
	close_file(&gpu->render_fd);
	gpu->sensors_found = false;
	clear_sensors(gpu);
}

static double read_highest_level(int fd)
{
	unsigned int mhz[MAX_CLOCK_LEVELS], highest = 0;
	int count = read_amdgpu_levels(fd, mhz);

	for (int i = 0; i < count; i++)
		highest = MAX(highest, mhz[i]);
	return count > 0 ? (double)highest : NAN;
}

/* NAN, with errno, if there is no value. */
static double read_sensor(struct sensor *sensor, uint64_t step_ns)
{
	double last = sensor->last_raw, seconds = (double)(step_ns - sensor->last_ns) / NS_PER_S;
	unsigned int flags = sensor->file->flags;

	errno = EACCES;
	sensor->last_raw = flags & LEVELS ? read_highest_level(sensor->fd) : reread_number(sensor->fd);
	sensor->last_ns = step_ns;
	if (!(flags & ENERGY) || isnan(sensor->last_raw))
		return sensor->last_raw;
	/* Also when the total has wrapped. */
	errno = EAGAIN;
	return sensor->last_raw >= last && seconds > 0 ? (sensor->last_raw - last) / seconds : NAN;
}

void read_driver_sensors(struct gpubusy_gpu *gpu, unsigned int what)
{
	int end = what & GPUBUSY_READ_DRIVER_STATS ? SENSOR_COUNT : GPUBUSY_NORTHBRIDGE_VOLTAGE;
	int held_awake = -1;

	if (!gpu->sensors_found)
		open_sensors(gpu);
	for (int i = 0; i < end; i++) {
		struct sensor *sensor = &gpu->sensors[i];
		const struct sensor_file *file = sensor->file;

		if (!file)
			continue;
		if (file->flags & CONSTANT && !isnan(sensor->last_raw)) {
			sensor->value = sensor->last_raw * file->scale;
			continue;
		}
		if (file->flags & WAKES && held_awake < 0)
			held_awake = gpu_held_awake(gpu);
		errno = EAGAIN;
		if (!(file->flags & WAKES) || held_awake)
			sensor->value = read_sensor(sensor, gpu->context->step_ns) * file->scale;
		else
			sensor->last_raw = NAN;	/* or the next rate would span the time left alone */
		if (!isnan(sensor->value))
			continue;
		set_sensor_error(gpu, i, errno);
		/* amdgpu has files that its chip cannot answer. */
		if (errno == EOPNOTSUPP) {
			close_file(&sensor->fd);
			sensor->file = NULL;
		}
	}
	/* Drivers show no limit as 0. */
	if (!gpu->sensors[GPUBUSY_POWER_LIMIT].value)
		set_sensor_error(gpu, GPUBUSY_POWER_LIMIT, ENODATA);
	if (what & GPUBUSY_READ_DRIVER_STATS && has_driver(gpu, "amdgpu"))
		read_amdgpu_stats(gpu);
}
