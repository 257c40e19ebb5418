// build SOURCE KERNEL prints the seconds that DPC++'s kernel_compiler takes from a SYCL source to a kernel that is
// ready to launch. Finding the device and making its context are not timed.
#include <chrono>
#include <cstdio>
#include <fstream>
#include <sstream>

#include <sycl/sycl.hpp>

namespace ex = sycl::ext::oneapi::experimental;

int main(int argc, char **argv) try {
  if (argc != 3) throw std::runtime_error("usage: build SOURCE KERNEL");
  std::stringstream text;
  if (!(text << std::ifstream(argv[1]).rdbuf())) throw std::runtime_error(std::string("cannot read ") + argv[1]);
  sycl::queue queue(sycl::cpu_selector_v);

  auto start = std::chrono::steady_clock::now();
  auto source = ex::create_kernel_bundle_from_source(queue.get_context(), ex::source_language::sycl, text.str());
  sycl::kernel kernel = ex::build(source).ext_oneapi_get_kernel(argv[2]);
  std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;

  std::printf("%.6f\n", took.count());
} catch (const std::exception &e) {
  std::fprintf(stderr, "%s\n", e.what());
  return 1;
}
