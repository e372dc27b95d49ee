// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <sys/param.h>

#include "containers.h"
#include "gpu-clocks.h"

/* Just under the recorder's own period, so that each of its rounds takes a reading. */
#define PERIOD_NS	(90 * NS_PER_MS)
/* Any sooner, the library would wait for the module's first window and hold the recorder up. */
#define FIRST_PERIOD_NS	(210 * NS_PER_MS)
/* A reading does not speak for all the time that the recorder was stopped. */
#define LONGEST_NS	(300 * NS_PER_MS)

static const struct {
	enum gpubusy_sensor sensor;
	const char *name;
} sources[] = {
	{ GPUBUSY_CORE_CLOCK, "core" },
	{ GPUBUSY_MEMORY_CLOCK, "memory" },
};

struct gpu_clocks {
	/* Its own, because an update watches the load of every GPU in a context. */
	struct gpubusy *context;
	struct gpubusy_gpu *gpu;
	uint64_t last, due;
	bool was_known[ARRAY_SIZE(sources)];
};

static bool stream_has_clocks(const struct capture *capture)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(capture->gpu);

	for (unsigned int i = 0; capture->reader && i < info->counter_count; i++) {
		if (info->counters[i].kind == GPUBUSY_FREQUENCY)
			return true;
	}
	return false;
}

struct gpu_clocks *gpu_clocks_open(const struct capture *capture)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(capture->gpu);
	struct gpu_clocks *clocks;
	bool has_any = false;

	if (stream_has_clocks(capture))
		return NULL;
	clocks = new_array(1, sizeof(*clocks));
	clocks->context = gpubusy_open();
	if (!clocks->context || gpubusy_select(clocks->context, info->address) ||
	    gpubusy_start(clocks->context, GPUBUSY_READ_SENSORS)) {
		warn("%s: no clocks", info->label);
		gpu_clocks_close(clocks);
		return NULL;
	}
	clocks->gpu = gpubusy_next_gpu(clocks->context, NULL);
	clocks->last = now_ns();
	clocks->due = clocks->last + FIRST_PERIOD_NS;
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		clocks->was_known[i] = !isnan(gpubusy_gpu_sensor(clocks->gpu, sources[i].sensor));
		has_any |= clocks->was_known[i] || errno == EAGAIN;
	}
	if (has_any)
		return clocks;
	gpu_clocks_close(clocks);
	return NULL;
}

static void take_clock(struct session *session, struct capture *capture, size_t which, double mhz,
		       uint64_t time)
{
	bool known_throughout = capture->clocks->was_known[which] && !isnan(mhz);

	capture->clocks->was_known[which] = !isnan(mhz);
	if (!known_throughout)
		return;
	write_level(session->writer, capture->entry->number, time, &(struct level){
		.counter = capture_counter(session, capture, GPUBUSY_FREQUENCY, sources[which].name),
		.length = MIN(time - capture->clocks->last, LONGEST_NS),
		.value = lrint(mhz),
	});
}

void gpu_clocks_poll(struct session *session, struct capture *capture, uint64_t time)
{
	struct gpu_clocks *clocks = capture->clocks;
	bool failed;

	if (time < clocks->due || clocks->last >= session->end)
		return;
	failed = gpubusy_update(clocks->context, GPUBUSY_READ_SENSORS);
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		take_clock(session, capture, i,
			   failed ? NAN : gpubusy_gpu_sensor(clocks->gpu, sources[i].sensor), time);
	clocks->last = time;
	clocks->due = time + PERIOD_NS;
}

void gpu_clocks_close(struct gpu_clocks *clocks)
{
	if (clocks)
		gpubusy_close(clocks->context);
	free(clocks);
}
