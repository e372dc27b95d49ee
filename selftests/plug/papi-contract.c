// SPDX-License-Identifier: GPL-2.0-only
/*
 * Calls the PAPI back end as PAPI's intel_gpu component does, and as its header allows. The first
 * GPU must be a Bonaire model and the second a Skylake.
 */
#include <kselftest_harness.h>
#include <stddef.h>

#include "gpubusy-papi.h"

/* The harness declares none for fixtures. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define TIME		GPUBUSY_PAPI_TIME_BASED
#define EVENTS		GPUBUSY_PAPI_EVENT_BASED
#define PAPI_PERIOD_NS	400000
#define NOBODY		65534

/* As GPUMetricInterface.h lays them out on x86-64. */
_Static_assert(sizeof(struct gpubusy_papi_info) == 536, "MetricInfo");
_Static_assert(offsetof(struct gpubusy_papi_info, count) == 524, "numEntries");
_Static_assert(sizeof(struct gpubusy_papi_value) == 16, "DataEntry");
_Static_assert(sizeof(struct gpubusy_papi_report) == 40, "MetricData");
_Static_assert(offsetof(struct gpubusy_papi_report, set_starts) == 24, "dataSetStartIdx");

#define EXPECT_NEAR(got, wanted, tolerance) \
	EXPECT_LE(llabs((long long)(got) - (long long)(wanted)), (long long)(tolerance))

static int handle_of(unsigned int device)
{
	uint32_t count = 0;
	int *handles;

	return GPUDetectDevice(&handles, &count) || device >= count ? 0 : handles[device];
}

/* Finds a value as the component does: by the first name that begins the one asked for. */
static long long value_of(const struct gpubusy_papi_report *report, int collection, const char *name)
{
	struct gpubusy_papi_info list = {};
	long long value = -2;
	char full[256];

	snprintf(full, sizeof(full), "ComputeBasic.%s", name);
	GPUGetMetricList(handle_of(0), "", collection, &list);
	for (int i = list.count - 1; i >= 0; i--)
		if (!strncmp(list.entries[i].name, full, strlen(list.entries[i].name)))
			value = report->values[report->set_starts[0] +
					       (list.entries[i].code & 0xff) - 1].integer;
	GPUFreeMetricInfo(list.entries, list.count);
	return value;
}

static long long summary_of(int handle, int collection, const char *name)
{
	uint32_t count;
	struct gpubusy_papi_report *report = GPUReadMetricData(handle, GPUBUSY_PAPI_SUMMARY, &count);
	long long value = count == 1 ? value_of(report, collection, name) : -2;

	GPUFreeMetricData(report, count);
	return value;
}

/* Runs a load, and returns the nanoseconds for which the chip says its first engine was busy. */
static long long run_load(const char *command)
{
	FILE *output = popen(command, "r");
	char line[512], *busy = NULL;

	while (!busy && fgets(line, sizeof(line), output))
		busy = strstr(line, "busy0_us=");
	return pclose(output) || !busy ? -1 : 1000 * atoll(strchr(busy, '=') + 1);
}

#define AMD_LOAD(jobs)	"gpu-truth gpu-load -n " #jobs " gfx 40000 100000 60"
#define LONG_LOAD	"gpu-truth gpu-load -n 2 gfx 1000000 2000000 60"
#define INTEL_LOAD	"GPU=0000:00:03.0 gpu-truth gpu-load rcs 1000000 2000000 3 /dev/dri/renderD129"

TEST(devices_have_the_handles_that_the_component_looks_for)
{
	struct gpubusy_papi_info list;
	size_t size;
	char *text;
	FILE *stream = open_memstream(&text, &size);

	EXPECT_EQ(0x110, handle_of(0) >> 16);
	EXPECT_EQ(0x120, handle_of(1) >> 16);
	ASSERT_EQ(0, GPUGetDeviceInfo(handle_of(1), &list));
	EXPECT_STREQ("address", list.entries[1].name);
	EXPECT_STREQ("0000:00:03.0", list.entries[1].description);
	GPUFreeMetricInfo(list.entries, list.count);
	EXPECT_EQ(0, GPUPrintDeviceInfo(handle_of(0), stream));
	fclose(stream);
	EXPECT_NE(NULL, strstr(text, "driver: amdgpu\n"));
	free(text);
}

TEST(one_group_and_no_name_begins_another)
{
	struct gpubusy_papi_info groups, list;

	for (int collection = TIME; collection <= EVENTS; collection++) {
		ASSERT_EQ(0, GPUGetMetricGroups(handle_of(0), collection, &groups));
		ASSERT_EQ(1, groups.count);
		ASSERT_EQ(0, GPUGetMetricList(handle_of(0), groups.entries->name, collection, &list));
		EXPECT_EQ(groups.entries->count, list.count);
		for (int i = 0; i < list.count; i++) {
			const char *name = list.entries[i].name;

			EXPECT_EQ(0x101u + i, list.entries[i].code);
			for (int other = 0; other < list.count; other++)
				EXPECT_EQ(i == other, !strncmp(name, list.entries[other].name, strlen(name)));
		}
		GPUFreeMetricInfo(list.entries, list.count);
		GPUFreeMetricInfo(groups.entries, groups.count);
	}
}

FIXTURE(known_load) {};
FIXTURE_SETUP(known_load) {}
FIXTURE_TEARDOWN(known_load) {}

FIXTURE_VARIANT(known_load)
{
	unsigned int device;
	uid_t user;
	const char *load, *foreign_metric;
};

FIXTURE_VARIANT_ADD(known_load, samples) { 0, 0, LONG_LOAD, "Engine.rcs0.Time" };
FIXTURE_VARIANT_ADD(known_load, unprivileged) { 0, NOBODY, LONG_LOAD, "Engine.rcs0.Time" };
FIXTURE_VARIANT_ADD(known_load, intel) { 1, 0, INTEL_LOAD, "Engine.gfx.Time" };

TEST_F(known_load, is_summed_up)
{
	int handle = handle_of(variant->device);
	struct gpubusy_papi_report *report;
	long long truth, elapsed;
	uint32_t count;

	ASSERT_EQ(0, GPUSetMetricControl(handle, GPUBUSY_PAPI_RESET));
	ASSERT_EQ(0, seteuid(variant->user));
	ASSERT_EQ(0, GPUEnableMetricGroup(handle, "", 1, TIME, PAPI_PERIOD_NS, 0));
	ASSERT_EQ(0, seteuid(0));
	truth = run_load(variant->load);
	ASSERT_EQ(0, GPUDisableMetricGroup(handle, TIME));

	report = GPUReadMetricData(handle, GPUBUSY_PAPI_SUMMARY, &count);
	ASSERT_EQ(1, count);
	elapsed = value_of(report, TIME, "GpuTime");
	ASSERT_GT(elapsed, 1400000000);
	TH_LOG("busy %.1f%%, truth %.1f%%", 100.0 * value_of(report, TIME, "GpuActiveTime") / elapsed,
	       100.0 * truth / elapsed);
	EXPECT_NEAR(value_of(report, TIME, "GpuActiveTime"), truth, elapsed / 20);
	EXPECT_NEAR(value_of(report, TIME, "GpuBusy"), 100 * truth / elapsed, 5);
	EXPECT_EQ(GPUBUSY_PAPI_UNKNOWN, value_of(report, TIME, variant->foreign_metric));
	GPUFreeMetricData(report, count);

	EXPECT_EQ(elapsed, summary_of(handle, TIME, "GpuTime"));
	EXPECT_EQ(0, GPUSetMetricControl(handle, GPUBUSY_PAPI_RESET));
	EXPECT_EQ(0, summary_of(handle, TIME, "GpuTime"));
	EXPECT_EQ(GPUBUSY_PAPI_UNKNOWN, summary_of(handle, TIME, "GpuBusy"));
}

TEST(samples_of_chosen_metrics_stop_at_the_limit)
{
	struct gpubusy_papi_report *reports;
	int handle = handle_of(0);
	uint32_t count;

	ASSERT_EQ(0, GPUEnableMetrics(handle, (char *[]){ "ComputeBasic.Timestamp", "GpuTime" }, 2,
				      TIME, 1000000, 50));
	sleep(1);
	reports = GPUReadMetricData(handle, GPUBUSY_PAPI_SAMPLES, &count);
	ASSERT_EQ(50, count);
	EXPECT_EQ(2, reports->metric_count);
	for (uint32_t i = 1; i < count; i++)
		EXPECT_GE(reports[i].values[0].integer - reports[i - 1].values[0].integer,
			  reports[i].values[1].integer);
	GPUFreeMetricData(reports, count);
	EXPECT_EQ(NULL, GPUReadMetricData(handle, GPUBUSY_PAPI_SAMPLES, &count));
	EXPECT_EQ(ENODATA, errno);
}

TEST(each_job_is_reported_unless_paused)
{
	struct gpubusy_papi_report *reports;
	int handle = handle_of(0);
	long long truth, sum = 0;
	uint32_t count;

	ASSERT_EQ(0, GPUEnableMetricGroup(handle, "ComputeBasic", 0, EVENTS, 0, 0));
	ASSERT_EQ(0, GPUStop(handle));
	ASSERT_GT(run_load(AMD_LOAD(2)), 0);
	ASSERT_EQ(0, GPUStart(handle));
	truth = run_load(AMD_LOAD(10));

	reports = GPUReadMetricData(handle, GPUBUSY_PAPI_SAMPLES, &count);
	ASSERT_GE(count, 10);
	EXPECT_EQ(count, summary_of(handle, EVENTS, "Jobs"));
	EXPECT_EQ(0, summary_of(handle, EVENTS, "OwnJobs"));
	/* The driver adds jobs of its own, on another engine. */
	for (uint32_t i = 0; i < count; i++)
		sum += value_of(&reports[i], EVENTS, "Engine.gfx.Time") > 0;
	EXPECT_EQ(10, sum);
	EXPECT_NEAR(summary_of(handle, EVENTS, "Engine.gfx.Time"), truth, truth / 3);
	GPUFreeMetricData(reports, count);
}

TEST(jobs_need_privilege)
{
	ASSERT_EQ(0, seteuid(NOBODY));
	EXPECT_EQ(-EACCES, GPUEnableMetricGroup(handle_of(0), "", 1, EVENTS, 0, 0));
}

TEST(starts_nest)
{
	int handle = handle_of(0);
	long long before;

	ASSERT_EQ(0, GPUEnableMetricGroup(handle, "", 1, TIME, PAPI_PERIOD_NS, 0));
	ASSERT_EQ(0, GPUEnableMetricGroup(handle, "", 1, TIME, PAPI_PERIOD_NS, 0));
	EXPECT_EQ(-EBUSY, GPUEnableMetricGroup(handle, "", 1, EVENTS, 0, 0));
	ASSERT_EQ(0, GPUDisableMetricGroup(handle, TIME));
	before = summary_of(handle, TIME, "GpuTime");
	usleep(300000);
	EXPECT_GT(summary_of(handle, TIME, "GpuTime"), before);
	EXPECT_EQ(0, GPUDisableMetricGroup(handle, TIME));
	EXPECT_EQ(-EINVAL, GPUDisableMetricGroup(handle, TIME));
}

TEST(mistakes_are_refused)
{
	struct gpubusy_papi_info list;
	int handle = handle_of(0);
	uint32_t count;

	EXPECT_EQ(-ENOENT, GPUGetMetricList(handle, "RenderBasic", TIME, &list));
	EXPECT_EQ(-EINVAL, GPUGetMetricList(handle, "", 2, &list));
	EXPECT_EQ(-ENOENT, GPUEnableMetricGroup(handle, "", 2, TIME, 0, 0));
	EXPECT_EQ(-ENOENT, GPUEnableMetrics(handle, (char *[]){ "Gpu" }, 1, TIME, 0, 0));
	EXPECT_EQ(-EINVAL, GPUStart(handle));
	EXPECT_EQ(NULL, GPUReadMetricData(handle, GPUBUSY_PAPI_SUMMARY, &count));
	EXPECT_EQ(NULL, GPUAllocMetricData(1, 1 << 16, 1 << 16));
	GPUFreeDevice(0);
	GPUFreeDevice(handle);
	EXPECT_EQ(-ENODEV, GPUSetMetricControl(handle, GPUBUSY_PAPI_RESET));
	EXPECT_EQ(0, GPUSetMetricControl(handle_of(0), GPUBUSY_PAPI_RESET));
}

TEST(strncpy_se_copies_all_or_nothing)
{
	char text[4] = "old";

	strncpy_se(text, sizeof(text), "four", 4);
	EXPECT_STREQ("old", text);
	strncpy_se(text, sizeof(text), "four", 3);
	EXPECT_STREQ("fou", text);
	strncpy_se(text, sizeof(text), "a", 255);
	EXPECT_STREQ("a", text);
}

#define BIND(verb) "echo 0000:00:02.0 >/sys/bus/pci/drivers/amdgpu/" verb
#define AMD_NODE   "/dev/dri/$(ls /sys/bus/pci/devices/0000:00:02.0/drm | grep render)"

/* Until it reads as wanted, for up to 30 s. */
static bool comes_to_be_known(int handle, int collection, bool known)
{
	for (int tries = 0; tries < 300; tries++) {
		if (known)
			GPUSetMetricControl(handle, GPUBUSY_PAPI_RESET);
		usleep(100000);
		if ((summary_of(handle, collection, "GpuTime") != GPUBUSY_PAPI_UNKNOWN) == known)
			return true;
	}
	return false;
}

FIXTURE(absence) {};
FIXTURE_SETUP(absence) {}
FIXTURE_TEARDOWN(absence) {}

FIXTURE_VARIANT(absence)
{
	int collection;
	uint32_t period_ns;
	const char *leave, *come_back;
};

FIXTURE_VARIANT_ADD(absence, samples) { TIME, PAPI_PERIOD_NS, BIND("unbind"), BIND("bind") };
FIXTURE_VARIANT_ADD(absence, jobs) { EVENTS, 0, BIND("unbind"), BIND("bind") };
FIXTURE_VARIANT_ADD(absence, module) { TIME, 0, "rmmod gpubusy", "insmod $MODULES/gpubusy.ko" };

TEST_F_TIMEOUT(absence, reads_as_unknown_until_a_reset, 200)
{
	int handle = handle_of(0), other = handle_of(1);
	long long truth;

	ASSERT_EQ(0, GPUEnableMetricGroup(handle, "", 1, variant->collection, variant->period_ns, 0));
	ASSERT_EQ(0, GPUEnableMetricGroup(other, "", 1, TIME, 0, 0));
	ASSERT_EQ(0, system(variant->leave));
	EXPECT_TRUE(comes_to_be_known(handle, variant->collection, false));
	EXPECT_TRUE(comes_to_be_known(other, TIME, true));
	ASSERT_EQ(0, system(variant->come_back));
	EXPECT_EQ(GPUBUSY_PAPI_UNKNOWN, summary_of(handle, variant->collection, "GpuTime"));

	ASSERT_TRUE(comes_to_be_known(handle, variant->collection, true));
	truth = run_load("gpu-truth gpu-load -n 1 gfx 1000000 0 60 " AMD_NODE);
	EXPECT_NEAR(summary_of(handle, variant->collection, "Engine.gfx.Time"), truth, truth / 4);
	EXPECT_EQ(0, GPUDisableMetricGroup(handle, variant->collection));
	GPUFreeDevice(handle);
	GPUFreeDevice(other);
}

TEST_HARNESS_MAIN
