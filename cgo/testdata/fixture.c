// A library for the loader's tests.
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

intptr_t weigh(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g, intptr_t h,
               intptr_t i, intptr_t j, intptr_t k, intptr_t l, intptr_t m, intptr_t n, intptr_t o, intptr_t p) {
	intptr_t digits[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p}, sum = 0;
	for (int x = 0; x < 16; x++) sum = sum << 4 | digits[x];
	return sum;
}

// The frame address is a multiple of 16 if the caller kept the ABI's alignment.
intptr_t misalignment(void) { return (intptr_t)__builtin_frame_address(0) % 16; }

// hold sets *state to 1 and returns once it is 2.
int hold(atomic_int *state) {
	for (*state = 1; *state != 2;) usleep(100);
	return 7;
}

intptr_t call_back(intptr_t (*f)(void)) { return f() + 1; }

static struct sigaction previous;
static void swallow(int sig) { (void)sig; }
static void pass_on(int sig, siginfo_t *info, void *context) { previous.sa_sigaction(sig, info, context); }

// hijack does what LLVM does.
void hijack(void) {
	signal(SIGTERM, swallow);
	signal(SIGUSR1, swallow);
	signal(SIGSEGV, swallow);
}

// chain does what Intel's GPU driver does: a SIGSEGV handler that passes on, without SA_ONSTACK.
void chain(void) {
	struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO};
	sigaction(SIGSEGV, &action, &previous);
}

int chained(void) {
	struct sigaction now;
	sigaction(SIGSEGV, NULL, &now);
	return now.sa_sigaction == pass_on;
}
