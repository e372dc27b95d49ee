// SPDX-License-Identifier: GPL-2.0-only
/*
 * The GuC, as xe uses it: firmware that takes messages, runs the contexts that it is told of, one
 * job at a time on each engine, and accounts for each engine's activity.
 */
#include <string.h>

#include "gt.h"

enum {
	MISC_STATUS_0 = 0xa500,
	GUC_WOPCM_SIZE = 0xc050,
	DMA_CTRL = 0xc314,
	DMA_GUC_WOPCM_OFFSET = 0xc340,
	GUC_HOST_INTERRUPT = 0x1901f0,
	VF_SW_FLAG = 0x190240,
};

enum action {
	SELF_CFG = 0x0508,
	SCHED_CONTEXT = 0x1000,
	SCHED_CONTEXT_MODE_SET,
	SCHED_CONTEXT_MODE_DONE,
	CONTEXT_RESET_NOTIFICATION = 0x1008,
	SLPC_REQUEST = 0x3003,
	SETUP_PC_GUCRC,
	REGISTER_CONTEXT = 0x4502,
	DEREGISTER_CONTEXT,
	CONTROL_CTB = 0x4509,
	DEREGISTER_CONTEXT_DONE = 0x4600,
	SET_ENGINE_ACTIVITY_BUFFER = 0x550c,
	TLB_INVALIDATION = 0x7000,
	TLB_INVALIDATION_DONE,
	TLB_INVALIDATION_ALL,
};

enum { SLPC_RESET, SLPC_QUERY = 5, SLPC_SET };
enum { SLPC_MIN_MHZ = 6, SLPC_MAX_MHZ };

/* The first word of a message. */
#define FROM_GUC	(1u << 31)
#define TYPE_MASK	(7 << 28)
#define REQUEST		(0 << 28)
#define EVENT		(1 << 28)
#define SUCCESS		(7 << 28)

#define STATUS_IN_RESET	1
#define STATUS_READY	(2u << 30 | 0xf0 << 8 | 0x76 << 1)
#define FIRST_CTB_KEY	0x902
#define SLPC_RUNNING	3
#define SLPC_LIMITS	132	/* in its shared page: the maximum, then the minimum, in 50/3 MHz */
#define CRYSTAL_MHZ	24
#define WHOLE_QUANTA	0x8000u
#define MAX_CONTEXTS	256

/* A descriptor holds the head, then the tail, in words. */
struct channel {
	uint32_t buffer, descriptor, bytes;
};

struct activity {
	uint32_t changes_and_quanta, since;
	uint64_t ticks;
};

static struct {
	struct channel in, out;
	bool open;
	uint32_t metadata, activity, min_mhz, max_mhz;
	struct context {
		uint32_t class, instances, descriptor;
		bool enabled;
	} contexts[MAX_CONTEXTS];
	uint32_t turn;
} guc;

static void put_word(uint32_t *tail, uint32_t word)
{
	*ggtt(guc.out.buffer + 4 * *tail) = word;
	*tail = (*tail + 1) % (guc.out.bytes / 4);
}

static void send(uint32_t fence, uint32_t header, const uint32_t *data, int words)
{
	uint32_t *shared_tail = ggtt(guc.out.descriptor + 4), tail = *shared_tail;

	put_word(&tail, fence | (words + 1));
	put_word(&tail, FROM_GUC | header);
	for (int i = 0; i < words; i++)
		put_word(&tail, data[i]);
	__atomic_store_n(shared_tail, tail, __ATOMIC_RELEASE);
	guc_interrupt();
}

static struct activity *activity_of(const struct engine *engine)
{
	uint32_t index = engine->class * 32 + engine->logical_instance;

	return (void *)ggtt(guc.activity + index * sizeof(struct activity));
}

static void account(const struct engine *engine, bool running)
{
	uint32_t tick = timestamp();
	struct activity *activity = activity_of(engine);

	if (!guc.activity)
		return;
	if (activity->since)
		activity->ticks += tick - activity->since;
	activity->since = running ? tick ?: 1 : 0;
	__atomic_store_n(&activity->changes_and_quanta,
			 WHOLE_QUANTA << 16 | ((activity->changes_and_quanta & 0xffff) % 0xffff + 1),
			 __ATOMIC_RELEASE);
	++*ggtt(guc.metadata + 8);
}

static void start_accounts(uint32_t metadata, uint32_t activity)
{
	guc.metadata = metadata;
	guc.activity = activity;
	*ggtt(metadata) = TICK_MHZ * 1000000;
	for_each_engine(engine)
		account(engine, false);
}

static void configure(uint32_t key, uint32_t value)
{
	uint32_t *const settings[] = {
		&guc.in.buffer, &guc.in.descriptor, &guc.in.bytes,
		&guc.out.buffer, &guc.out.descriptor, &guc.out.bytes,
	};

	if (key < ARRAY_SIZE(settings))
		*settings[key] = value;
}

/* A hung job does not yield, so the GuC resets its engine. Others are left to end. */
static void stop_if_hung(uint32_t id)
{
	for_each_engine(engine) {
		if (!hanging || !engine->port[0] || engine->port[0] != guc.contexts[id].descriptor)
			continue;
		truth[RESETS]++;
		job_cancel(engine - platform->engines);
		engine->head = engine->tail;
		send(0, EVENT | CONTEXT_RESET_NOTIFICATION, &id, 1);
	}
}

/* The firmware that chooses the clock keeps its limits, but the clock does not follow them. */
static void handle_slpc(uint32_t event, const uint32_t *arguments)
{
	if (event == SLPC_RESET) {
		guc.min_mhz = 50 * (REG(RP_STATE_CAP) >> 16 & 0xff);
		guc.max_mhz = 50 * (REG(RP_STATE_CAP) & 0xff);
		*ggtt(arguments[0] + 4) = SLPC_RUNNING;
	} else if (event == SLPC_QUERY) {
		*ggtt(arguments[0] + SLPC_LIMITS) = guc.min_mhz * 3 / 50 << 8 | guc.max_mhz * 3 / 50;
	} else if (event == SLPC_SET && arguments[0] == SLPC_MIN_MHZ) {
		guc.min_mhz = arguments[1];
	} else if (event == SLPC_SET && arguments[0] == SLPC_MAX_MHZ) {
		guc.max_mhz = arguments[1];
	}
}

static void handle(const uint32_t *message)
{
	struct context *context = &guc.contexts[message[1] % MAX_CONTEXTS];

	switch (message[0] & 0xffff) {
	case SELF_CFG:
		configure((message[1] >> 16) - FIRST_CTB_KEY, message[2]);
		break;
	case CONTROL_CTB:
		guc.open = message[1];
		break;
	case REGISTER_CONTEXT:
		guc.contexts[message[2] % MAX_CONTEXTS] =
			(struct context){ message[3], message[4], message[10], false };
		break;
	case SCHED_CONTEXT_MODE_SET:
		context->enabled = message[2];
		if (!context->enabled)
			stop_if_hung(context - guc.contexts);
		send(0, EVENT | SCHED_CONTEXT_MODE_DONE, message + 1, 2);
		break;
	case DEREGISTER_CONTEXT:
		send(0, EVENT | DEREGISTER_CONTEXT_DONE, message + 1, 1);
		break;
	case TLB_INVALIDATION:
	case TLB_INVALIDATION_ALL:
		send(0, EVENT | TLB_INVALIDATION_DONE, message + 1, 1);
		break;
	case SLPC_REQUEST:
		handle_slpc(message[1] >> 8, message + 2);
		break;
	case SETUP_PC_GUCRC:
		REG(RC_CONTROL) = message[1];
		break;
	case SET_ENGINE_ACTIVITY_BUFFER:
		start_accounts(message[1], message[3]);
		break;
	}
}

/* A message never wraps: the driver pads the end of the buffer with empty ones. */
static void receive(void)
{
	uint32_t *head = ggtt(guc.in.descriptor);

	while (guc.open && *head != *ggtt(guc.in.descriptor + 4)) {
		uint32_t header = *ggtt(guc.in.buffer + 4 * *head), words = header & 0xff;
		uint32_t message[256] = {};

		for (uint32_t i = 0; i < words; i++)
			message[i] = *ggtt(guc.in.buffer + 4 * (*head + 1 + i));
		*head = (*head + 1 + words) % (guc.in.bytes / 4);
		handle(message);
		if (words && (message[0] & TYPE_MASK) == REQUEST)
			send(header & 0xffff0000, SUCCESS, NULL, 0);
	}
}

static void read_mailbox(void)
{
	uint32_t message[16] = {};

	memcpy(message, &REG(VF_SW_FLAG), 16);
	if (!message[0] || message[0] & FROM_GUC)
		return;
	handle(message);
	REG(VF_SW_FLAG) = FROM_GUC | SUCCESS | (message[0] == SELF_CFG);	/* keys taken */
}

static bool running_elsewhere(const struct context *context)
{
	for_each_engine(engine)
		if (engine->port[0] == context->descriptor)
			return true;
	return false;
}

static uint32_t next_context(const struct engine *engine)
{
	for (int i = 0; i < MAX_CONTEXTS; i++) {
		const struct context *context = &guc.contexts[++guc.turn % MAX_CONTEXTS];

		if (context->enabled && context->class == engine->class &&
		    context->instances & (1 << engine->logical_instance) &&
		    context_has_work(context->descriptor) && !running_elsewhere(context))
			return context->descriptor;
	}
	return 0;
}

bool guc_running(void)
{
	return REG(GUC_STATUS) == STATUS_READY;
}

void guc_run(struct engine *engine)
{
	while (!engine_in_job(engine)) {
		if (engine->head != engine->tail) {
			engine_execute_command(engine);
			continue;
		}
		if (engine->port[0]) {
			engine_switch_context(engine, 0);
			account(engine, false);
		}
		engine_switch_context(engine, next_context(engine));
		if (!engine->port[0])
			return;
		account(engine, true);
	}
}

void guc_reset(void)
{
	memset(&guc, 0, sizeof(guc));
	REG(GUC_STATUS) = STATUS_IN_RESET;
}

bool guc_read(uint32_t offset, uint32_t *value)
{
	if (offset - MISC_STATUS_0 >= 8)
		return false;
	*value = now() * CRYSTAL_MHZ / 1000 >> 8 * (offset - MISC_STATUS_0);
	return true;
}

bool guc_write(uint32_t offset, uint32_t value)
{
	switch (offset) {
	case GUC_WOPCM_SIZE:			/* locked */
	case DMA_GUC_WOPCM_OFFSET:		/* valid */
		REG(offset) = value | 1;
		return true;
	case DMA_CTRL:				/* the firmware starts at once */
		REG(GUC_STATUS) = STATUS_READY;
		return true;
	case GUC_HOST_INTERRUPT:
		read_mailbox();
		receive();
		return true;
	}
	return false;
}
