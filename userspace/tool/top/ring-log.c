// SPDX-License-Identifier: GPL-2.0-only
/* The log of intel_gpu_top up to 1.22. Every field ends in a tab, and -1 marks what is absent. */
#include <math.h>

#include "logs.h"

/*
 * The pipeline's statistics. They belong to whichever context is running and are swapped with it,
 * so they count nothing for the GPU as a whole and are not read.
 */
static const char *const statistics[] = {
	"vert f", "prim f", "VS inv", "GS inv", "GS pri", "CL inv", "CL pri", "PS inv", "PS dep",
};

void ring_log_header(FILE *file)
{
	fputs("# time\trender%\tops\tbitstr%\tops\tbitstr%\tops\tblitte%\tops\t", file);
	for (size_t i = 0; i < ARRAY_SIZE(statistics); i++)
		fprintf(file, "%s\t", statistics[i]);
	fputc('\n', file);
}

/* The first Intel GPU, or else the first. */
static const struct view *logged_view(const struct session *session)
{
	for_each_view(view, session)
		if (view->info->vendor_id == VENDOR_INTEL)
			return view;
	return session->views;
}

static int find_engine(const struct view *view, const char *const *names)
{
	int engine = -1;

	for (; engine < 0 && *names; names++)
		engine = gpubusy_gpu_find_counter(view->gpu, GPUBUSY_ENGINE, *names);
	return engine;
}

#define FIND_ENGINE(view, ...) find_engine(view, (const char *const []){ __VA_ARGS__, NULL })

static void put_ring(FILE *file, const struct view *view, int engine)
{
	double busy = counter_value(view, engine);
	double queued = counter_value(view, engine_counter(view, GPUBUSY_QUEUED, engine));

	if (isnan(busy))
		fputs("-1\t-1\t", file);
	else
		fprintf(file, "%3ld\t%ld\t", lround(busy), isnan(queued) ? -1 : lround(queued));
}

void ring_log_row(FILE *file, const struct session *session)
{
	const struct view *view = logged_view(session);
	int render = FIND_ENGINE(view, "rcs0", "render", "gfx");
	int video = FIND_ENGINE(view, "vcs0", "video", "uvd", "vcn");
	int blitter = FIND_ENGINE(view, "bcs0", "copy", "sdma0", "dma0");
	/* Chips with a video ring and no blitter, Gen4 and Gen5, have a column of their own. */
	bool old_video = blitter < 0;

	if (render < 0 && view->info->engine_count)
		render = 0;
	fprintf(file, "%.2f\t", (double)(session->report_ns - session->start_ns) / NS_PER_S);
	put_ring(file, view, render);
	put_ring(file, view, old_video ? video : -1);
	put_ring(file, view, old_video ? -1 : video);
	put_ring(file, view, blitter);
	for (size_t i = 0; i < ARRAY_SIZE(statistics); i++)
		fputs("-1\t", file);
	fputc('\n', file);
}
