// SPDX-License-Identifier: GPL-2.0-only
/* Vega 12's power firmware: the load figure, clocks, sensors and the permission for GFXOFF. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "gcn.h"

enum message {
	GET_SMU_VERSION = 0x02, GET_DRIVER_IF_VERSION = 0x03, SET_ALLOWED_FEATURES = 0x04,
	ENABLE_ALL_FEATURES = 0x06, DISABLE_ALL_FEATURES = 0x07, GET_ENABLED_FEATURES = 0x0c,
	SET_TABLE_HIGH = 0x10, SET_TABLE_LOW = 0x11, EXPORT_TABLE = 0x14,
	SET_SOFT_MIN = 0x26, SET_SOFT_MAX = 0x27, GET_MIN = 0x2a, GET_MAX = 0x2b, GET_LEVEL = 0x2c,
	GET_CLOCK = 0x2d, RUN_ACG_BTC = 0x4d, ALLOW_GFXOFF = 0x51, DISALLOW_GFXOFF = 0x52,
	GET_BATTERY_MAX = 0x54,
};

enum { GFXCLK, SOCCLK = 4, UCLK, CLOCK_COUNT = 10 };

#define TABLE_METRICS	6
#define LEVEL_COUNT	5
#define ASK_LEVEL_COUNT	0xff
#define LOAD_TAU_NS	1e8	/* the load is low-pass filtered */

/* The start of SmuMetrics_t. */
struct metrics {
	uint16_t clock[CLOCK_COUNT];
	uint16_t average_gfxclk, average_socclk, average_uclk;
	uint16_t gfx_activity, memory_activity;
	uint8_t voltage_offsets[4];
	uint16_t watts, edge_celsius, hotspot_celsius, memory_celsius;
};

static struct {
	uint32_t allowed_features, enabled_features;
	uint32_t table_low, table_high;
	uint16_t min_mhz[CLOCK_COUNT], max_mhz[CLOCK_COUNT];
	bool gfxoff_allowed;
	double load;
} smu;

static uint32_t level_mhz(uint32_t clock, uint32_t level)
{
	return (level + 1) * (clock == GFXCLK ? 300 : 200);
}

/* The highest level allowed while there is work, else the lowest. */
static uint32_t current_mhz(uint32_t clock)
{
	uint32_t wanted = smu.load > 0.05 ? smu.max_mhz[clock] : smu.min_mhz[clock], level = 0;

	while (level + 1 < LEVEL_COUNT && level_mhz(clock, level + 1) <= wanted)
		level++;
	return level_mhz(clock, level);
}

uint32_t smu_celsius(void)
{
	return 40 + lround(30 * smu.load);
}

bool smu_allows_gfxoff(void)
{
	return smu.gfxoff_allowed;
}

static void export_metrics(void)
{
	struct metrics metrics = {
		.average_gfxclk = current_mhz(GFXCLK),
		.average_socclk = current_mhz(SOCCLK),
		.average_uclk = current_mhz(UCLK),
		.gfx_activity = lround(100 * smu.load),
		.memory_activity = lround(25 * smu.load),
		.watts = 10 + lround(50 * smu.load),
		.edge_celsius = smu_celsius(),
		.hotspot_celsius = smu_celsius() + 10,
		.memory_celsius = smu_celsius() + 5,
	};

	for (int clock = 0; clock < CLOCK_COUNT; clock++)
		metrics.clock[clock] = current_mhz(clock);
	memcpy(generation()->memory(address_of(smu.table_low, smu.table_high)), &metrics,
	       sizeof(metrics));
	truth[FIRMWARE_QUERIES]++;
}

uint32_t smu_message(uint32_t message, uint32_t argument)
{
	uint32_t clock = MIN(argument >> 16, CLOCK_COUNT - 1), value = argument & 0xffff;

	switch (message) {
	case GET_SMU_VERSION:
		return 0x200000;
	case GET_DRIVER_IF_VERSION:
		return 0x10;
	case RUN_ACG_BTC:
		return 1;
	case GET_ENABLED_FEATURES:
		return smu.enabled_features;
	case GET_MIN:
		return level_mhz(clock, 0);
	case GET_MAX:
	case GET_BATTERY_MAX:
		return level_mhz(clock, LEVEL_COUNT - 1);
	case GET_LEVEL:
		return value == ASK_LEVEL_COUNT ? LEVEL_COUNT : level_mhz(clock, value);
	case GET_CLOCK:
		return current_mhz(clock);
	case SET_ALLOWED_FEATURES:
		smu.allowed_features = argument;
		break;
	case ENABLE_ALL_FEATURES:
		smu.enabled_features = smu.allowed_features;
		break;
	case DISABLE_ALL_FEATURES:
		smu.enabled_features = 0;
		break;
	case SET_TABLE_HIGH:
		smu.table_high = argument;
		break;
	case SET_TABLE_LOW:
		smu.table_low = argument;
		break;
	case EXPORT_TABLE:
		if (argument == TABLE_METRICS)
			export_metrics();
		break;
	case SET_SOFT_MIN:
		smu.min_mhz[clock] = value;
		break;
	case SET_SOFT_MAX:
		smu.max_mhz[clock] = value;
		break;
	case ALLOW_GFXOFF:
	case DISALLOW_GFXOFF:
		smu.gfxoff_allowed = message == ALLOW_GFXOFF;
		break;
	}
	return 0;
}

void smu_update(void)
{
	static uint64_t last_ns, last_busy_ns;
	uint64_t ns = now(), busy_ns = engine_busy_ns(GFX);
	double elapsed = MAX(ns - last_ns, 1), share = fmin((busy_ns - last_busy_ns) / elapsed, 1);

	smu.load = share + (smu.load - share) * exp(-elapsed / LOAD_TAU_NS);
	last_ns = ns;
	last_busy_ns = busy_ns;
}

void smu_power_on(void)
{
	memset(&smu, 0, sizeof(smu));
	memset(smu.max_mhz, 0xff, sizeof(smu.max_mhz));
}
