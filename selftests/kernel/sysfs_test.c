// SPDX-License-Identifier: GPL-2.0-only
/* Harmless: these change no setting, and run on any supported GPU once the module is loaded. */
#include <fcntl.h>
#include <glob.h>
#include <kselftest_harness.h>

#include "device.h"

static struct gpubusy_counter layout[GPUBUSY_MAX_COUNTERS];

TEST(anyone_reads_gpu_busy_on_card_and_render_nodes)
{
	glob_t nodes;

	ASSERT_EQ(0, getuid() ? 0 : become_nobody());
	ASSERT_EQ(0, glob(gpu_path("device/drm/*/gpu_busy"), 0, NULL, &nodes));
	EXPECT_NE(NULL, strstr(nodes.gl_pathv[0], "/drm/card"));
	EXPECT_NE(NULL, strstr(nodes.gl_pathv[nodes.gl_pathc - 1], "/drm/renderD"));
	for (size_t i = 0; i < nodes.gl_pathc; i++) {
		long long percent = read_number(nodes.gl_pathv[i]);

		EXPECT_GE(percent, 0);
		EXPECT_LE(percent, 100);
	}
	globfree(&nodes);
}

TEST(each_public_engine_and_unit_has_its_files)
{
	int nr = read_layout(layout);

	ASSERT_GT(nr, 0);
	ASSERT_EQ(0, getuid() ? 0 : become_nobody());
	for (struct gpubusy_counter *counter = layout; counter < layout + nr; counter++) {
		const char *directory = counter->kind == GPUBUSY_ENGINE ? "engines" : "units";
		long long percent = read_number(gpu_path("%s/%s/busy", directory, counter->name));

		if (counter->kind > GPUBUSY_UNIT)
			continue;
		if (!(counter->flags & GPUBUSY_COUNTER_TOTAL)) {
			EXPECT_EQ(-ENOENT, percent);
			continue;
		}
		EXPECT_GE(percent, 0);
		EXPECT_LE(percent, 100);
		EXPECT_GE(read_number(gpu_path("%s/%s/busy_ns", directory, counter->name)), 0);
	}
}

TEST(layout_has_engines_then_totals_and_nothing_privileged_is_public)
{
	int nr = read_layout(layout);

	ASSERT_GT(nr, 0);
	EXPECT_EQ(GPUBUSY_ENGINE, layout[0].kind);
	for (int i = 1; i < nr; i++) {
		if (layout[i].kind == GPUBUSY_ENGINE)
			EXPECT_EQ(i, layout[i].engine);
		if (layout[i].flags & GPUBUSY_COUNTER_TOTAL)
			EXPECT_TRUE(layout[i - 1].flags & GPUBUSY_COUNTER_TOTAL);
		if (layout[i].kind == GPUBUSY_UNIT && (layout[i].flags & GPUBUSY_COUNTER_PRIVILEGED))
			EXPECT_FALSE(layout[i].flags & GPUBUSY_COUNTER_TOTAL);
	}
}

TEST(totals_grow_with_the_clock_and_change_ten_times_a_second_at_most)
{
	int fd = open(gpu_path("totals"), O_RDONLY), changes = 0;
	struct gpubusy_totals first, last, next;

	ASSERT_EQ(sizeof(first), pread(fd, &first, sizeof(first), 0));
	EXPECT_EQ(GPUBUSY_RECORD_TOTALS, first.header.type);
	for (last = first; last.header.time_ns < first.header.time_ns + 1000 * MS; last = next) {
		ASSERT_EQ(sizeof(next), pread(fd, &next, sizeof(next), 0));
		ASSERT_GE(next.measured_ns, last.measured_ns);
		changes += next.measured_ns != last.measured_ns;
		sleep_ms(2);
	}
	EXPECT_LE(changes, 11);
	EXPECT_EQ(last.header.time_ns - first.header.time_ns, last.measured_ns - first.measured_ns);
}

TEST(bad_settings_are_refused_and_change_nothing)
{
	static const char *const bad[] = { "0", "-100", "99", "10100", "4294967396", "1e3", "x", "\n" };
	long long window_ms = read_number(gpu_path("window_ms"));
	long long sample_hz = read_number(gpu_path("sample_hz"));

	ASSERT_EQ(0, getuid());
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_EQ(-EINVAL, write_text(gpu_path("window_ms"), bad[i]));
		EXPECT_EQ(-EINVAL, write_text(gpu_path("sample_hz"), bad[i]));
	}
	EXPECT_EQ(-EINVAL, write_text(gpu_path("window_ms"), "150"));
	ASSERT_EQ(0, become_nobody());
	EXPECT_EQ(-EACCES, write_text(gpu_path("window_ms"), "500"));
	EXPECT_EQ(-EACCES, write_text(gpu_path("sample_hz"), "500"));
	EXPECT_EQ(window_ms, read_number(gpu_path("window_ms")));
	EXPECT_EQ(sample_hz, read_number(gpu_path("sample_hz")));
}

TEST_HARNESS_MAIN
