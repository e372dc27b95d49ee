// SPDX-License-Identifier: LGPL-2.1-or-later
/* The devices, and the calls that take a handle to one. */
#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "../lib/now.h"
#include "collector.h"

/* A handle has four bits for the device, and counts from 1. */
#define MAX_DEVICES	15
#define TOGETHER_NS	NS_PER_MS
#define COLLECTIONS	(GPUBUSY_PAPI_EVENT_BASED + 1)
#define ALL_MODES	(GPUBUSY_PAPI_SAMPLES | GPUBUSY_PAPI_SUMMARY | GPUBUSY_PAPI_RESET)

enum property { NAME, ADDRESS, DRIVER, SOURCE, PROPERTIES };

static const char *const property_names[PROPERTIES] = { "name", "address", "driver", "source" };

static struct device {
	bool in_use;
	bool prepared;		/* for a read that has not come yet */
	char properties[PROPERTIES][GPUBUSY_PAPI_TEXT_SIZE];
	unsigned int enablings;
	struct selection selection;
	struct collector *collector;
} devices[MAX_DEVICES];

static int device_handles[MAX_DEVICES];
static uint32_t device_count;
static struct catalogue catalogues[COLLECTIONS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void unlock(const int *unused)
{
	pthread_mutex_unlock(&lock);
}

#define LOCK_UNTIL_RETURN() \
	const int locked __attribute__((cleanup(unlock), unused)) = pthread_mutex_lock(&lock)

static struct device *find_device(int handle)
{
	for (uint32_t i = 0; i < device_count; i++)
		if (device_handles[i] == handle && devices[i].in_use)
			return &devices[i];
	return NULL;
}

static void add_device(struct gpubusy_gpu *gpu)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(gpu);
	const char *properties[PROPERTIES] = {
		gpubusy_gpu_name(gpu), info->address, info->driver, info->source
	};

	for (int i = 0; i < PROPERTIES; i++)
		snprintf(devices[device_count].properties[i], GPUBUSY_PAPI_TEXT_SIZE, "%s",
			 properties[i]);
	for (int i = 0; i < COLLECTIONS; i++)
		catalogue_add_gpu(&catalogues[i], info);
	/* The component looks for driver 1, this device, and no tile. */
	device_handles[device_count] = 1 << 24 | (device_count + 1) << 20 | device_count;
	device_count++;
}

static int scan(void)
{
	struct gpubusy *context = gpubusy_open();

	if (!context)
		return -errno;
	device_count = 0;
	for (int i = 0; i < COLLECTIONS; i++)
		catalogue_init(&catalogues[i], i);
	gpubusy_for_each_gpu(gpu, context)
		if (gpubusy_gpu_info(gpu)->engine_count && device_count < MAX_DEVICES)
			add_device(gpu);
	gpubusy_close(context);
	return 0;
}

int GPUDetectDevice(int **handles, uint32_t *count)
{
	LOCK_UNTIL_RETURN();
	bool any_in_use = false;
	int error;

	if (!handles || !count)
		return -EINVAL;
	for (uint32_t i = 0; i < device_count; i++)
		any_in_use |= devices[i].in_use;
	error = any_in_use ? 0 : scan();
	if (error)
		return error;
	for (uint32_t i = 0; i < device_count; i++)
		devices[i].in_use = true;
	*handles = device_handles;
	*count = device_count;
	return device_count ? 0 : -ENODEV;
}

void GPUFreeDevice(int handle)
{
	LOCK_UNTIL_RETURN();
	struct device *device = find_device(handle);

	if (!device)
		return;
	collector_free(device->collector);
	device->collector = NULL;
	device->enablings = 0;
	device->in_use = false;
}

static int make_list(struct gpubusy_papi_info *list, unsigned int count)
{
	if (!list)
		return -EINVAL;
	*list = (struct gpubusy_papi_info){ .entries = GPUAllocMetricInfo(count) };
	if (!list->entries)
		return -ENOMEM;
	list->count = count;
	return 0;
}

int GPUGetDeviceInfo(int handle, struct gpubusy_papi_info *list)
{
	LOCK_UNTIL_RETURN();
	struct device *device = find_device(handle);
	int error = device ? make_list(list, PROPERTIES) : -ENODEV;

	for (int i = 0; !error && i < PROPERTIES; i++) {
		snprintf(list->entries[i].name, GPUBUSY_PAPI_TEXT_SIZE, "%s", property_names[i]);
		memcpy(list->entries[i].description, device->properties[i], GPUBUSY_PAPI_TEXT_SIZE);
	}
	return error;
}

int GPUPrintDeviceInfo(int handle, FILE *stream)
{
	LOCK_UNTIL_RETURN();
	struct device *device = find_device(handle);

	if (!device || !stream)
		return device ? -EINVAL : -ENODEV;
	for (int i = 0; i < PROPERTIES; i++)
		if (fprintf(stream, "%s: %s\n", property_names[i], device->properties[i]) < 0)
			return -errno;
	return 0;
}

static int check_request(const struct device *device, uint32_t collection)
{
	if (!device)
		return -ENODEV;
	return collection < COLLECTIONS ? 0 : -EINVAL;
}

static int check_group(const char *group)
{
	return group && *group && strcmp(group, GROUP_NAME) != 0 ? -ENOENT : 0;
}

int GPUGetMetricGroups(int handle, uint32_t collection, struct gpubusy_papi_info *list)
{
	LOCK_UNTIL_RETURN();
	int error = check_request(find_device(handle), collection) ?: make_list(list, 1);

	if (error)
		return error;
	list->entries[0] = (struct gpubusy_papi_info){
		.code = GROUP_CODE,
		.data_type = collection,
		.name = GROUP_NAME,
		.description = "The load of the GPU and its parts, from gpubusy",
		.count = catalogues[collection].count,
	};
	return 0;
}

int GPUGetMetricList(int handle, const char *group, uint32_t collection,
		     struct gpubusy_papi_info *list)
{
	LOCK_UNTIL_RETURN();
	int error = check_request(find_device(handle), collection) ?: check_group(group) ?:
		    make_list(list, catalogues[collection].count);

	if (error)
		return error;
	list->code = group && *group ? GROUP_CODE : 0;
	for (int i = 0; i < list->count; i++)
		catalogue_describe(&catalogues[collection], i, &list->entries[i]);
	return 0;
}

static bool same_selection(const struct selection *a, const struct selection *b)
{
	return a->catalogue == b->catalogue && a->count == b->count &&
	       !memcmp(a->metrics, b->metrics, a->count);
}

static int enable(struct device *device, const struct selection *selection, uint32_t period_ns,
		  uint32_t max_reports)
{
	if (!device->enablings) {
		collector_free(device->collector);
		device->prepared = false;
		device->selection = *selection;
		device->collector = collector_start(device->properties[ADDRESS], selection, period_ns,
						    max_reports);
		if (!device->collector)
			return -errno;
	} else if (!same_selection(&device->selection, selection)) {
		return -EBUSY;
	}
	device->enablings++;
	return 0;
}

int GPUEnableMetricGroup(int handle, const char *group, uint32_t group_number, uint32_t collection,
			 uint32_t period_ns, uint32_t max_reports)
{
	LOCK_UNTIL_RETURN();
	struct device *device = find_device(handle);
	int error = check_request(device, collection) ?: check_group(group);
	struct selection selection = {};

	if (error)
		return error;
	if (!(group && *group) && group_number != GROUP_NUMBER)
		return -ENOENT;
	selection.catalogue = &catalogues[collection];
	for (; selection.count < selection.catalogue->count; selection.count++)
		selection.metrics[selection.count] = selection.count;
	return enable(device, &selection, period_ns, max_reports);
}

int GPUEnableMetrics(int handle, char **names, uint32_t count, uint32_t collection,
		     uint32_t period_ns, uint32_t max_reports)
{
	LOCK_UNTIL_RETURN();
	struct device *device = find_device(handle);
	int error = check_request(device, collection);
	struct selection selection = { .count = count };

	if (error)
		return error;
	if (!names || !count || count > MAX_METRICS)
		return -EINVAL;
	selection.catalogue = &catalogues[collection];
	for (uint32_t i = 0; i < count; i++) {
		int index = names[i] ? catalogue_find(selection.catalogue, names[i]) : -1;

		if (index < 0)
			return -ENOENT;
		selection.metrics[i] = index;
	}
	return enable(device, &selection, period_ns, max_reports);
}

int GPUDisableMetricGroup(int handle, uint32_t collection)
{
	LOCK_UNTIL_RETURN();
	struct device *device = find_device(handle);

	if (!device)
		return -ENODEV;
	if (!device->enablings || device->selection.catalogue->collection != collection)
		return -EINVAL;
	if (!--device->enablings)
		collector_finish(device->collector);
	return 0;
}

static int set_paused(int handle, bool paused)
{
	LOCK_UNTIL_RETURN();
	struct device *device = find_device(handle);

	if (!device || !device->enablings)
		return device ? -EINVAL : -ENODEV;
	collector_pause(device->collector, paused);
	return 0;
}

int GPUStart(int handle)
{
	return set_paused(handle, false);
}

int GPUStop(int handle)
{
	return set_paused(handle, true);
}

/*
 * PAPI reads one device after another, and each may have to wait for its next totals. So the first
 * read starts every wait, and those that follow it at once are of the same moment.
 */
static struct gpubusy_papi_report *read_device(struct device *device, uint32_t mode, uint32_t *count)
{
	static uint64_t last_read_ns;
	struct gpubusy_papi_report *reports;

	if (!device->prepared || now_ns() - last_read_ns > TOGETHER_NS) {
		for (struct device *each = devices; each < devices + device_count; each++) {
			each->prepared = each->enablings;
			if (each->prepared)
				collector_prepare_read(each->collector);
		}
	}
	device->prepared = false;
	reports = collector_read(device->collector, mode, count);
	last_read_ns = now_ns();
	return reports;
}

struct gpubusy_papi_report *GPUReadMetricData(int handle, uint32_t mode, uint32_t *count)
{
	LOCK_UNTIL_RETURN();
	struct device *device = find_device(handle);
	uint32_t what = mode & ~GPUBUSY_PAPI_RESET;

	if (count)
		*count = 0;
	if (!device || !device->collector || !count ||
	    (what != GPUBUSY_PAPI_SAMPLES && what != GPUBUSY_PAPI_SUMMARY)) {
		errno = device ? EINVAL : ENODEV;
		return NULL;
	}
	return read_device(device, mode, count);
}

int GPUSetMetricControl(int handle, uint32_t mode)
{
	LOCK_UNTIL_RETURN();
	struct device *device = find_device(handle);

	if (!device || (mode & ~ALL_MODES))
		return device ? -EINVAL : -ENODEV;
	if (device->collector && (mode & GPUBUSY_PAPI_RESET))
		read_device(device, GPUBUSY_PAPI_RESET, &(uint32_t){ 0 });
	return 0;
}
