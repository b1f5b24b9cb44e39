// Kernels whose names exercise the demangler. llvm-cxxfilt gives the right answers.
#include "prelude.hpp"

template <bool, class = void>
struct EnableIf {};
template <class T>
struct EnableIf<true, T> {
  using type = T;
};
template <class T>
struct Traits {
  static constexpr int width = sizeof(T);
};
template <int... values>
struct Sequence {};
template <class... Items>
struct Tuple {};
enum class Layout { rows, columns };
using Float4 = float __attribute__((ext_vector_type(4)));

KERNEL void half(_Float16*, __bf16*, const _Float16* const*) {}
KERNEL void xDF16_(int) {}
__extension__ KERNEL void exotic(Float4*, __int128, _BitInt(24), unsigned char, long long, bool) {}
KERNEL void declarators(int (*)[4][2], void (*)(int, float&), int Traits<int>::*,
                        volatile float* __restrict) {}

namespace ck::detail {
namespace {
KERNEL __attribute__((used)) void hidden(Tuple<>, Sequence<>) {}
}  // namespace

template <class T, int n, Layout layout, unsigned long size, char letter, bool flag>
KERNEL void literals(T (*)[n]) {}
template KERNEL void literals<double, 3, Layout::columns, 7, 'a', true>(double (*)[3]);

template <class T, typename EnableIf<(Traits<T>::width > 2) && !(sizeof(T) % 2), int>::type = -1>
KERNEL void constrained(T*) {}
template KERNEL void constrained<float>(float*);

template <class T, int n>
KERNEL auto returning(Sequence<(n + 1) * 2, n << 1, n ? 1 : 2>) -> typename EnableIf<n == 4>::type {
}
template KERNEL void returning<int, 4>(Sequence<10, 8, 1>);

template <template <class> class Policy, auto value, class... Args>
KERNEL void variadic(Tuple<Policy<Args>...>, const Args*...) {}
template KERNEL void variadic<Traits, 5U, int, __bf16>(Tuple<Traits<int>, Traits<__bf16>>,
                                                       const int*, const __bf16*);
template KERNEL void variadic<Traits, Layout::rows>(Tuple<>);

template <class T>
concept Small = sizeof(T) <= 4;
template <Small T>
KERNEL void conceptual(T) {}
template KERNEL void conceptual<short>(short);
}  // namespace ck::detail

// A name of more than 1,024 characters, as Composable Kernel's are.
template <int... values>
KERNEL void lengthy(Sequence<values...>) {}
#define TEN(n) n##0, n##1, n##2, n##3, n##4, n##5, n##6, n##7, n##8, n##9
#define FIFTY(n) TEN(n##0), TEN(n##1), TEN(n##2), TEN(n##3), TEN(n##4)
template KERNEL void lengthy(Sequence<FIFTY(1), FIFTY(2), FIFTY(3), FIFTY(4)>);

template <class Body>
KERNEL void forEach(Body) {}
template <class T>
struct Solver {
  const void* step(T) const {
    const auto first = [] DEVICE(int, T&) {};
    const auto second = [] DEVICE(auto) {};
    static const void* volatile kept = reinterpret_cast<const void*>(&forEach<decltype(first)>);
    return kept ? kept : reinterpret_cast<const void*>(&forEach<decltype(second)>);
  }
};
template struct Solver<_Float16>;
