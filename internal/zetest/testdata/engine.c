// Runs commands as late and as far out of order as the specification permits.
//
// Nothing starts until the host waits or queries, or a millisecond has passed. Then, of the commands that
// nothing orders, the newest runs first, and older ones wait for it; a newer one never waits for an older one.
// As on Intel's GPUs, though, a command that waits for an event holds up those behind it.
#include "driver.h"
#include <errno.h>

// WORKERS bounds the commands that run at once, and WINDOW how far ahead a stream is searched.
enum { WORKERS = 8, WINDOW = 64, DELAY_NS = 1000000, HANG_NS = 500000000 };

// A job is one execution of a command.
struct job { struct job *previous, *next; struct stream *stream; struct command *command; struct object *owners[2]; uint64_t number; bool running; };

static pthread_cond_t work = PTHREAD_COND_INITIALIZER, progress = PTHREAD_COND_INITIALIZER;
static struct stream *streams;      // those with jobs
static uint64_t submitted, started; // job numbers: the last, and the last that may run

struct command *new_command(enum operation operation) {
	struct command *c = calloc(1, sizeof *c);
	c->function = current, c->references = 1, c->operation = operation;
	return c;
}

void use(struct command *c, void *object) {
	if (!object) return;
	c->uses = realloc(c->uses, ++c->use_count * sizeof *c->uses);
	(c->uses[c->use_count - 1] = object)->references++;
}

void release_command(struct command *c) {
	if (--c->references) return;
	if (c->launch) free_launch(c->launch);
	for (size_t i = 0; i < c->use_count; i++) release(c->uses[i]);
	free(c->uses);
	free(c);
}

void wake(void) {
	pthread_cond_signal(&work);
	pthread_cond_broadcast(&progress);
}

// submit queues c on the stream of owner. list is the list that c is from.
void submit(struct stream *s, struct object *owner, struct object *list, struct command *c) {
	struct job *j = malloc(sizeof *j);
	*j = (struct job){.previous = s->last, .stream = s, .command = c, .owners = {owner, list}, .number = ++submitted};
	c->references++;
	for (size_t i = 0; i < c->use_count; i++) c->uses[i]->queued++;
	for (int i = 0; i < 2; i++) j->owners[i]->queued++, j->owners[i]->references++;
	if (s->last) s->last->next = j;
	else s->first = j, s->next = streams, streams = s;
	s->last = j;
	if (submitted == started + 1) pthread_cond_signal(&work);
}

static void retire(struct job *j) {
	struct stream *s = j->stream;
	*(j->previous ? &j->previous->next : &s->first) = j->next;
	*(j->next ? &j->next->previous : &s->last) = j->previous;
	if (!s->first) {
		struct stream **link = &streams;
		while (*link != s) link = &(*link)->next;
		*link = s->next;
	}
	for (size_t i = 0; i < j->command->use_count; i++) j->command->uses[i]->queued--;
	release_command(j->command);
	for (int i = 0; i < 2; i++) j->owners[i]->queued--, release(j->owners[i]);
	free(j);
	pthread_cond_broadcast(&progress);
}

static bool blocked(const struct job *j) {
	for (size_t i = 0; i < j->command->waits; i++)
		if (!is_signalled(j->command->uses[i])) return true;
	return j->number > started || (j->command->after_earlier && j->previous);
}

static struct job *pick(void) {
	for (struct stream *s = streams; s && !held && !hung; s = s->next) {
		struct job *newest = NULL, *j = s->first;
		for (int n = 0; j && n < WINDOW && (j->running || !blocked(j)); j = j->next, n++) {
			newest = j;
			if (j->command->before_later) break;
		}
		if (newest && !newest->running) return newest;
	}
	return NULL;
}

// execute does the part of a command that takes time, without the lock.
static cl_int execute(cl_command_queue queue, const struct command *c) {
	if (c->operation == LAUNCH) return run_launch(queue, c->launch);
	if (c->operation == COPY) memcpy(c->to, c->from, c->size);
	else if (c->pattern_size == 1) memset(c->to, c->pattern[0], c->size);
	else for (size_t at = 0; at < c->size; at += c->pattern_size) memcpy((char *)c->to + at, c->pattern, MIN(c->pattern_size, c->size - at));
	return CL_SUCCESS;
}

static void run(cl_command_queue queue, struct job *j) {
	struct command *c = j->command;
	uint64_t start = ticks(settings.kernel_bits);
	current = c->function;
	if (c->operation == TIMESTAMP) *(uint64_t *)c->to = ticks(settings.bits);
	else if (c->operation == RESET) c->subject->signalled = false;
	else if (c->operation != NOTHING) {
		j->running = true;
		pthread_cond_signal(&work);
		pthread_mutex_unlock(&lock);
		cl_int status = execute(queue, c);
		pthread_mutex_lock(&lock);
		if (status) violation(OK, "the CPU device failed with OpenCL error %d", status);
	}
	if (c->signal && !lost) signal_event(c->signal, start);
	retire(j);
}

static struct timespec after(uint64_t ns) {
	uint64_t at = host_ns() + MIN(ns, 1ull << 60);
	return (struct timespec){at / 1000000000, at % 1000000000};
}

static void *worker(void *queue) {
	pthread_mutex_lock(&lock);
	for (;;) {
		struct job *j = pick();
		struct timespec deadline = after(DELAY_NS);
		if (j) run(queue, j);
		else if (started == submitted) pthread_cond_wait(&work, &lock);
		else if (pthread_cond_clockwait(&work, &lock, CLOCK_MONOTONIC, &deadline) == ETIMEDOUT) started = submitted;
	}
	return NULL;
}

bool start_engine(void) {
	for (int i = 0; i < WORKERS; i++) {
		pthread_t thread;
		cl_command_queue queue = cl->clCreateCommandQueueWithProperties(cpu_context, cpu, NULL, NULL);
		if (!queue || pthread_create(&thread, NULL, worker, queue)) return false;
	}
	return true;
}

static struct job *first_waiting(void) {
	for (struct stream *s = streams; s; s = s->next)
		for (struct job *j = s->first; j; j = j->next)
			if (!j->running) return j;
	return NULL;
}

// lose_device drops the work that has not started. Its events are never signalled.
void lose_device(void) {
	lost = true;
	for (struct job *j; (j = first_waiting());) retire(j);
	wake();
}

bool idle(void *object) { return ((struct object *)object)->queued == 0; }

// await waits until an object is done, for timeout nanoseconds at most.
ze_result_t await(void *object, bool (*done)(void *), uint64_t timeout) {
	if (started < submitted) started = submitted, pthread_cond_signal(&work);
	struct object *o = object;
	struct timespec deadline = after(hung ? MIN(timeout, HANG_NS) : timeout);
	o->references++;
	while (timeout && !lost && !done(o) && pthread_cond_clockwait(&progress, &lock, CLOCK_MONOTONIC, &deadline) != ETIMEDOUT) {}
	if (hung && timeout >= HANG_NS && !done(o)) lose_device();
	ze_result_t result = lost ? ERR(DEVICE_LOST) : done(o) ? OK : ZE_RESULT_NOT_READY;
	if (o->destroyed) violation(OK, "the %s was destroyed during the wait", kind_names[o->kind]);
	release(o);
	return result;
}
