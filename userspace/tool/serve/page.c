// SPDX-License-Identifier: GPL-2.0-only
/* Which metrics there are, and where their values come from. */
#include <math.h>

#include "format.h"
#include "page.h"

static const struct counter_metric {
	enum gpubusy_kind kind;
	const char *label, *name, *help;
} counter_metrics[] = {
	{ GPUBUSY_ENGINE, "engine", "engine_busy_seconds_total", "Time that an engine was busy." },
	{ GPUBUSY_WAIT, "engine", "engine_wait_seconds_total",
	  "Time that an engine waited for an event." },
	{ GPUBUSY_SEMAPHORE, "engine", "engine_semaphore_seconds_total",
	  "Time that an engine waited for a semaphore." },
	{ GPUBUSY_UNIT, "unit", "unit_busy_seconds_total",
	  "Time that a block inside the GPU was busy." },
	{ GPUBUSY_RESIDENCY, "state", "power_saving_seconds_total",
	  "Time in a power-saving state." },
};

static const struct sensor_metric {
	enum gpubusy_sensor sensor;
	double scale;
	const char *name, *help;
} sensor_metrics[] = {
	{ GPUBUSY_VRAM_USED, 1, "vram_used_bytes", "The GPU's own memory that is in use." },
	{ GPUBUSY_VRAM_TOTAL, 1, "vram_size_bytes", "The size of the GPU's own memory." },
	{ GPUBUSY_GTT_USED, 1, "gtt_used_bytes", "System memory that the GPU uses." },
	{ GPUBUSY_GTT_TOTAL, 1, "gtt_size_bytes", "System memory that the GPU may use." },
	{ GPUBUSY_CORE_CLOCK, 1e6, "core_clock_hertz", "The core's clock." },
	{ GPUBUSY_CORE_CLOCK_MAX, 1e6, "core_clock_max_hertz", "The core's fastest clock." },
	{ GPUBUSY_MEMORY_CLOCK, 1e6, "memory_clock_hertz", "The memory's clock." },
	{ GPUBUSY_MEMORY_CLOCK_MAX, 1e6, "memory_clock_max_hertz", "The memory's fastest clock." },
	{ GPUBUSY_POWER, 1, "power_watts", "Power drawn." },
	{ GPUBUSY_POWER_LIMIT, 1, "power_limit_watts", "The most power that may be drawn." },
	{ GPUBUSY_TEMPERATURE, 1, "temperature_celsius", "The chip's temperature." },
	{ GPUBUSY_FAN, 1, "fan_rpm", "The fan's speed." },
	{ GPUBUSY_VOLTAGE, 1e-3, "voltage_volts", "The core's voltage." },
};

static double ratio(double percent)
{
	return round(percent * 100) / 1e4;
}

static void begin_gpu_series(struct family *family, struct gpubusy_gpu *gpu)
{
	begin_series(family, "gpu", gpubusy_gpu_info(gpu)->address);
}

static void write_identities(FILE *file, struct gpubusy *context)
{
	struct family build = { file, "build_info", "The exporter's version.", false };
	struct family gpus = { file, "gpu_info", "What a GPU is, and how it is measured.", false };

	begin_series(&build, "version", gpubusy_version());
	end_with_number(&build, 1);
	gpubusy_for_each_gpu(gpu, context) {
		const struct gpubusy_info *info = gpubusy_gpu_info(gpu);

		begin_gpu_series(&gpus, gpu);
		put_label(&gpus, "card", info->label);
		put_label(&gpus, "driver", info->driver);
		put_label(&gpus, "name", gpubusy_gpu_name(gpu));
		put_label(&gpus, "source", info->source);
		end_with_number(&gpus, 1);
	}
}

static void write_state(struct family *family, struct gpubusy_gpu *gpu, const char *name, bool in)
{
	begin_gpu_series(family, gpu);
	put_label(family, "state", name);
	end_with_number(family, in);
}

static void write_states(FILE *file, struct gpubusy *context)
{
	struct family family = { file, "state", "1 for the state that a GPU is in.", false };

	gpubusy_for_each_gpu(gpu, context) {
		bool present = gpubusy_gpu_info(gpu)->present;

		for (enum gpubusy_state state = 0; state <= GPUBUSY_UNSUPPORTED; state++)
			write_state(&family, gpu, gpubusy_state_name(state),
				    present && gpubusy_gpu_reading(gpu)->state == state);
		write_state(&family, gpu, "gone", !present);
	}
}

static void write_sensor(FILE *file, struct gpubusy *context, const struct sensor_metric *metric)
{
	struct family family = { file, metric->name, metric->help, false };

	gpubusy_for_each_gpu(gpu, context) {
		double value = gpubusy_gpu_sensor(gpu, metric->sensor);

		if (isnan(value))
			continue;
		begin_gpu_series(&family, gpu);
		end_with_number(&family, value * metric->scale);
	}
}

/* The module's totals outlast a run of this program; the library's outlast a GPU's absence. */
static bool has_totals(struct gpubusy_gpu *gpu, bool single)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(gpu);

	return info->engine_count && (info->has_module || !single);
}

static void write_measured(FILE *file, struct gpubusy *context, bool single)
{
	struct family family = {
		file, "measured_seconds_total", "Time for which the load is known.", false
	};

	gpubusy_for_each_gpu(gpu, context) {
		const struct gpubusy_reading *reading = gpubusy_gpu_reading(gpu);

		if (!has_totals(gpu, single))
			continue;
		begin_gpu_series(&family, gpu);
		end_with_seconds(&family, single ? reading->source_measured_ns : reading->measured_ns);
	}
}

static void write_counter(FILE *file, struct gpubusy *context, const struct counter_metric *metric,
			  bool single)
{
	struct family family = { file, metric->name, metric->help, false };

	gpubusy_for_each_gpu(gpu, context) {
		const struct gpubusy_info *info = gpubusy_gpu_info(gpu);
		const struct gpubusy_reading *reading = gpubusy_gpu_reading(gpu);

		for (unsigned int i = 0; i < info->counter_count; i++) {
			const struct gpubusy_counter *counter = &info->counters[i];

			if (counter->kind != metric->kind ||
			    !(counter->flags & GPUBUSY_COUNTER_TOTAL) || !has_totals(gpu, single))
				continue;
			begin_gpu_series(&family, gpu);
			put_label(&family, metric->label, counter->name);
			end_with_seconds(&family, single ? reading->source_totals[i] : reading->totals[i]);
		}
	}
}

static void write_devices(FILE *file, struct gpubusy *context, bool single)
{
	write_identities(file, context);
	write_states(file, context);
	for (size_t i = 0; i < ARRAY_SIZE(sensor_metrics); i++)
		write_sensor(file, context, &sensor_metrics[i]);
	write_measured(file, context, single);
	for (size_t i = 0; i < ARRAY_SIZE(counter_metrics); i++)
		write_counter(file, context, &counter_metrics[i], single);
}

/* Most cgroups use one engine, so there is a series only for each that it has used. */
static void write_cgroup(struct family *family, struct gpubusy_gpu *gpu,
			 const struct gpubusy_usage *cgroup, bool single)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(gpu);

	for (unsigned int engine = 0; engine < info->engine_count; engine++) {
		if (!cgroup->engine_ns[engine] || (single && isnan(cgroup->engine_busy[engine])))
			continue;
		begin_gpu_series(family, gpu);
		put_label(family, "engine", info->counters[engine].name);
		put_label(family, "cgroup", cgroup->cgroup);
		if (single)
			end_with_number(family, ratio(cgroup->engine_busy[engine]));
		else
			end_with_seconds(family, cgroup->engine_ns[engine]);
	}
}

static void write_cgroups(struct family *family, struct gpubusy *context, bool single)
{
	gpubusy_for_each_gpu(gpu, context)
		for (unsigned int i = 0; i < gpubusy_gpu_reading(gpu)->cgroup_count; i++)
			write_cgroup(family, gpu, gpubusy_gpu_cgroup(gpu, i), single);
}

static void write_ratios(FILE *file, struct gpubusy *context)
{
	struct family family = {
		file, "engine_busy_ratio", "The share of this run for which an engine was busy.", false
	};

	gpubusy_for_each_gpu(gpu, context) {
		const struct gpubusy_info *info = gpubusy_gpu_info(gpu);

		for (unsigned int engine = 0; engine < info->engine_count; engine++) {
			double percent = gpubusy_gpu_reading(gpu)->values[engine];

			if (isnan(percent))
				continue;
			begin_gpu_series(&family, gpu);
			put_label(&family, "engine", info->counters[engine].name);
			end_with_number(&family, ratio(percent));
		}
	}
}

void write_page(FILE *file, struct gpubusy *context)
{
	struct family cgroups = {
		file, "cgroup_busy_seconds_total", "Time that an engine ran a cgroup's jobs.", false
	};

	write_devices(file, context, false);
	write_cgroups(&cgroups, context, false);
}

void write_single_page(FILE *file, struct gpubusy *context)
{
	struct family cgroups = {
		file, "cgroup_busy_ratio",
		"The share of this run for which an engine ran a cgroup's jobs.", false
	};

	write_devices(file, context, true);
	write_ratios(file, context);
	write_cgroups(&cgroups, context, true);
}
