// Usage: peer NODES CHAINS RUNS_A_WAIT WARM RUNS. It prints the seconds that the runs of a graph took.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <sycl/sycl.hpp>

namespace ext = sycl::ext::oneapi::experimental;

int main(int argc, char **argv) {
	if (argc != 6) return 2;
	int nodes = atoi(argv[1]), chains = atoi(argv[2]), runs_a_wait = atoi(argv[3]), warm = atoi(argv[4]), runs = atoi(argv[5]);
	sycl::queue q = chains == 1 ? sycl::queue{sycl::property::queue::in_order{}} : sycl::queue{};
	std::vector<unsigned *> buffers;
	for (int i = 0; i < chains; i++) buffers.push_back(sycl::malloc_device<unsigned>(1, q));

	ext::command_graph graph{q.get_context(), q.get_device(), {ext::property::graph::no_cycle_check{}}};
	std::vector<ext::node> added;
	for (int i = 0; i < nodes; i++) {
		unsigned *x = buffers[i % chains], add = i;
		auto command = [=](sycl::handler &h) { h.single_task([=] { *x = *x * 3 + add; }); };
		added.push_back(i < chains ? graph.add(command) : graph.add(command, {ext::property::node::depends_on{added[i - chains]}}));
	}
	auto exec = graph.finalize();

	auto run = [&](int n) {
		for (int i = 1; i <= n; i++) {
			ext::execute_graph(q, exec);
			if (i % runs_a_wait == 0 || i == n) q.wait_and_throw();
		}
	};
	run(warm + 1); // the first builds the kernel
	auto start = std::chrono::steady_clock::now();
	run(runs);
	printf("%.9f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
	for (unsigned *x : buffers) sycl::free(x, q);
}
