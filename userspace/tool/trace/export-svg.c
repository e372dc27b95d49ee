// SPDX-License-Identifier: GPL-2.0-only
/* An SVG timeline: for each GPU its engines' jobs and its counters, then the busiest processes. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "export.h"
#include "line.h"
#include "picture.h"
#include "tool.h"

#define LEFT		210
#define RIGHT		100
#define WIDTH		(LEFT + PICTURE_COLUMNS + RIGHT)
#define AXIS_HEIGHT	50
#define JOBS_HEIGHT	24
#define COUNTER_HEIGHT	16
#define ROW_GAP		4
#define LABEL_COLUMNS	28
#define MOST_TICKS	10

/* Colours that people with a colour vision deficiency can tell apart. */
#define STYLE \
	"text{font:12px sans-serif;fill:#222}.h{font-weight:bold}.l{text-anchor:end}" \
	".t{text-anchor:middle}.n{fill:#666}.row{fill:#f2f4f6}.grid{stroke:#0002}.mean{fill:#546e7a}" \
	".none{fill:#f6d5d5}.wait{opacity:.3}.job{stroke:#fff;stroke-width:.4}" \
	".c0{fill:#0072b2}.c1{fill:#e69f00}.c2{fill:#009e73}.c3{fill:#d55e00}.c4{fill:#cc79a7}" \
	".c5{fill:#56b4e9}.c6{fill:#b8ac14}.c7{fill:#888}"

/* The rows go to memory first, because the picture's height comes before them. */
struct canvas {
	const struct picture *picture;
	const struct recording *recording;
	FILE *file;
	int y;
	bool has_unmeasured;
};

static void put_text(FILE *file, const char *text)
{
	char safe[256];

	/* A name may have been cut inside a character. */
	for (text = safe_text(safe, sizeof(safe), text); *text; text++) {
		if (strchr("<>&", *text))
			fprintf(file, "&#%d;", *text);
		else
			fputc(*text, file);
	}
}

static void put_label(FILE *file, const char *class, int x, int y, const char *text)
{
	fprintf(file, "<text class=\"%s\" x=\"%d\" y=\"%d\">", class, x, y);
	put_text(file, text);
	fputs("</text>\n", file);
}

static void draw_heading(struct canvas *canvas, const char *class, const char *text)
{
	put_label(canvas->file, class, LEFT, canvas->y + 18, text);
	canvas->y += 26;
}

/* Leaves canvas->y at the foot of the row, from which everything in it rises. */
static void begin_row(struct canvas *canvas, const char *name, const char *suffix, int height)
{
	char fitted[128], label[160];
	size_t length = strlen(fit_text(fitted, sizeof(fitted), name, LABEL_COLUMNS - strlen(suffix)));

	while (length && fitted[length - 1] == ' ')
		length--;
	snprintf(label, sizeof(label), "%.*s%s", (int)length, fitted, suffix);
	put_label(canvas->file, "l", LEFT - 8, canvas->y + height / 2 + 4, label);
	fprintf(canvas->file, "<rect class=\"row\" x=\"%d\" y=\"%d\" width=\"%u\" height=\"%d\"/>\n",
		LEFT, canvas->y, canvas->picture->columns, height);
	canvas->y += height;
}

static void end_row(struct canvas *canvas, int height, double value, const char *unit)
{
	char note[64];

	snprintf(note, sizeof(note), "%.0f%s%s", value, *unit == '%' ? "" : " ", unit);
	put_label(canvas->file, "n", LEFT + PICTURE_COLUMNS + 8, canvas->y - height / 2 + 4, note);
	canvas->y += ROW_GAP;
}

/* Fills each column to its part of HEIGHT. Anything above 0 gets a pixel. */
static void draw_area(struct canvas *canvas, const char *class, const float *parts, int height)
{
	unsigned int columns = canvas->picture->columns, since = 0;
	int level = 0;

	fprintf(canvas->file, "<path class=\"%s\" d=\"M%d %d", class, LEFT, canvas->y);
	for (unsigned int i = 0; i <= columns; i++) {
		int next = i < columns && parts[i] > 0 ? MAX(lrintf(MIN(parts[i], 1) * height), 1) : 0;

		if (next != level) {
			fprintf(canvas->file, "h%uv%d", i - since, level - next);
			since = i;
			level = next;
		}
	}
	fputs("z\"/>\n", canvas->file);
}

static double mean_of(const struct picture *picture, const float *cells)
{
	unsigned int count = 0;
	double sum = 0;

	for (unsigned int i = 0; i < picture->columns; i++) {
		count += !isnan(cells[i]);
		sum += isnan(cells[i]) ? 0 : cells[i];
	}
	return sum / MAX(count, 1);
}

static double x_of(const struct canvas *canvas, uint64_t time)
{
	struct span span = canvas->recording->span;

	return LEFT + (double)(clip(span, time) - span.begin) / canvas->picture->step;
}

static void draw_job(struct canvas *canvas, const struct job *job)
{
	const struct process *process = job_process(canvas->recording, job);
	double x = x_of(canvas, job->start), width = x_of(canvas, job->end) - x;

	/* The white edge parts a job from the next, but would hide a thin one. */
	fprintf(canvas->file,
		"<rect class=\"c%u%s\" x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\"><title>",
		picture_colour_of(canvas->picture, job), width >= 2 ? " job" : "", x,
		canvas->y - JOBS_HEIGHT, MAX(width, 0.3), JOBS_HEIGHT);
	put_text(canvas->file, process->name);
	fprintf(canvas->file, ":%" PRIu32 " at %s: ", process->pid, SECONDS(job->start));
	if (job->flags & JOB_NO_START)
		fprintf(canvas->file, "%s from submit to finish", DURATION(job->end - job->submit));
	else
		fprintf(canvas->file, "waited %s, ran %s", DURATION(job->start - job->submit),
			DURATION(job->end - job->start));
	fputs("</title></rect>\n", canvas->file);
}

/* Stacks the colours by painting ever lower sums over each other. */
static void draw_stack(struct canvas *canvas, const struct layer *layers, const float *sums)
{
	float parts[PICTURE_COLUMNS];

	for (unsigned int i = 0; i < PICTURE_COLUMNS; i++)
		parts[i] = MIN(sums[i], 1);
	for (int colour = PICTURE_COLOURS - 1; colour >= 0; colour--) {
		if (!layers[colour].cells)
			continue;
		draw_area(canvas, (char []){ 'c', '0' + colour, '\0' }, parts, JOBS_HEIGHT);
		for (unsigned int i = 0; i < PICTURE_COLUMNS; i++) {
			parts[i] -= layers[colour].cells[i] / MAX(sums[i], 1);
			parts[i] = parts[i] < 1e-5 ? 0 : parts[i];
		}
	}
}

static void draw_engine(struct canvas *canvas, const struct gpu *gpu, unsigned int engine)
{
	const struct picture *picture = canvas->picture;
	const struct picture_counter *counter = &picture->counters[gpu->first_counter + engine];
	float sums[PICTURE_COLUMNS] = {};

	if (!counter->job_count)
		return;
	for (unsigned int colour = 0; colour < PICTURE_COLOURS; colour++) {
		for (unsigned int i = 0; counter->jobs[colour].cells && i < PICTURE_COLUMNS; i++)
			sums[i] += counter->jobs[colour].cells[i];
	}
	begin_row(canvas, gpu->counters[engine].name,
		  gpu->about.flags & GPU_HAS_NO_STARTS ? " submit-to-finish" : " jobs", JOBS_HEIGHT);
	if (picture->job_count > PICTURE_JOBS)
		draw_stack(canvas, counter->jobs, sums);
	for (size_t i = 0; picture->job_count <= PICTURE_JOBS && i < picture->job_count; i++) {
		if (picture->jobs[i].gpu == gpu->number && picture->jobs[i].engine == engine)
			draw_job(canvas, &picture->jobs[i]);
	}
	end_row(canvas, JOBS_HEIGHT, counter->job_count, "jobs");
}

/* Returns whether it was left out for being 0 throughout. */
static bool draw_counter(struct canvas *canvas, const struct gpu *gpu, unsigned int number)
{
	const float *means = canvas->picture->counters[gpu->first_counter + number].means;
	const struct counter_kind *kind = counter_kind(&gpu->counters[number]);
	float parts[PICTURE_COLUMNS] = {}, gaps[PICTURE_COLUMNS] = {}, most = 0;
	bool has_gaps = false;

	if (!means)
		return false;
	for (unsigned int i = 0; i < canvas->picture->columns; i++)
		most = fmaxf(most, means[i]);
	if (!most)
		return true;
	for (unsigned int i = 0; i < canvas->picture->columns; i++) {
		parts[i] = means[i] / (kind->is_level ? most : 100);
		gaps[i] = !!isnan(means[i]);
		has_gaps |= gaps[i] > 0;
	}
	begin_row(canvas, gpu->labels[number], "", COUNTER_HEIGHT);
	if (has_gaps)
		draw_area(canvas, "none", gaps, COUNTER_HEIGHT);
	canvas->has_unmeasured |= has_gaps;
	draw_area(canvas, "mean", parts, COUNTER_HEIGHT);
	end_row(canvas, COUNTER_HEIGHT, mean_of(canvas->picture, means), kind->unit);
	return false;
}

static void draw_gpu(struct canvas *canvas, const struct gpu *gpu)
{
	unsigned int zeros = 0;
	char text[256];

	snprintf(text, sizeof(text), "%.32s: %.128s (%.32s)", gpu->about.card, gpu->about.model,
		 gpu->about.driver);
	draw_heading(canvas, "h", text);
	for (unsigned int i = 0; i < gpu->counter_count; i++)
		draw_engine(canvas, gpu, i);
	for (unsigned int i = 0; i < gpu->counter_count; i++)
		zeros += draw_counter(canvas, gpu, i);
	snprintf(text, sizeof(text), "%u more counters stayed at 0.", zeros);
	if (zeros) {
		canvas->y -= 2 * ROW_GAP;
		draw_heading(canvas, "n", text);
	}
}

static void draw_process(struct canvas *canvas, unsigned int number)
{
	const struct picture_colour *colour = &canvas->picture->colours[number];
	char pid[16] = "", class[16];
	float both[PICTURE_COLUMNS];

	if (!colour->running.cells)
		return;
	for (unsigned int i = 0; i < PICTURE_COLUMNS; i++)
		both[i] = colour->running.cells[i] + colour->waiting.cells[i];
	if (colour->process)
		snprintf(pid, sizeof(pid), ":%" PRIu32, colour->process->pid);
	begin_row(canvas, colour->process ? colour->process->name : "all others", pid, JOBS_HEIGHT);
	snprintf(class, sizeof(class), "c%u wait", number);
	draw_area(canvas, class, both, JOBS_HEIGHT);
	snprintf(class, sizeof(class), "c%u", number);
	draw_area(canvas, class, colour->running.cells, JOBS_HEIGHT);
	end_row(canvas, JOBS_HEIGHT, 100 * mean_of(canvas->picture, colour->running.cells), "%");
}

static void draw_rows(struct canvas *canvas)
{
	bool all_start = true;

	for_each_chosen_gpu(gpu, canvas->recording) {
		draw_gpu(canvas, gpu);
		all_start &= !(gpu->job_flags & JOB_NO_START);
	}
	if (canvas->picture->job_count)
		draw_heading(canvas, "h", all_start ? "Processes: running, and waiting (pale)" :
			     "Processes: running or between submit and finish, and waiting (pale)");
	for (unsigned int i = 0; i < PICTURE_COLOURS; i++)
		draw_process(canvas, i);
	if (canvas->has_unmeasured)
		draw_heading(canvas, "n", "Pink marks time that was not measured.");
}

/* Ticks count from the start of the recording, as --time +SECONDS does. */
static void draw_axis(const struct canvas *canvas)
{
	struct span span = canvas->recording->span;
	uint64_t origin = canvas->recording->whole.begin, tick = 1;
	double unit = span.end - origin > 5 * NS_PER_S ? NS_PER_S : NS_PER_MS;
	char text[128];

	for (int i = 0; (span.end - span.begin) / tick > MOST_TICKS; i++)
		tick = i % 3 == 1 ? tick / 2 * 5 : tick * 2;
	snprintf(text, sizeof(text), "%s from %s; a pixel is %s", DURATION(span.end - span.begin),
		 SECONDS(span.begin), DURATION(canvas->picture->step));
	put_label(stdout, "n", LEFT, 18, text);
	for (uint64_t at = roundup(span.begin - origin, tick); at < span.end - origin; at += tick) {
		int x = lrint(x_of(canvas, origin + at));

		snprintf(text, sizeof(text), "%.15g %s", at / unit, unit == NS_PER_S ? "s" : "ms");
		put_label(stdout, "t", x, AXIS_HEIGHT - 10, text);
		printf("<path class=\"grid\" d=\"M%d %dV%d\"/>\n", x, AXIS_HEIGHT - 6, canvas->y);
	}
}

void export_svg(struct recording *recording)
{
	struct picture *picture = picture_make(recording);
	char *rows;
	size_t size;
	struct canvas canvas = {
		.picture = picture,
		.recording = recording,
		.file = must(open_memstream(&rows, &size)),
		.y = AXIS_HEIGHT,
	};

	draw_rows(&canvas);
	if (fclose(canvas.file))
		must(NULL);
	printf("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n",
	       WIDTH, canvas.y + 10, WIDTH, canvas.y + 10);
	puts("<style>" STYLE "</style>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>");
	draw_axis(&canvas);
	fwrite(rows, 1, size, stdout);
	puts("</svg>");
	free(rows);
	picture_free(picture);
}
