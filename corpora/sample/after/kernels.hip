// ../kernels.hip after the fix of docs/tutorial.md.
#define KERNEL __attribute__((global))
#define DEVICE __attribute__((device))

namespace sample {

DEVICE inline unsigned lane() { return __builtin_amdgcn_workgroup_id_x() * 256 + __builtin_amdgcn_workitem_id_x(); }

// Each turn loads the next turn's index, so that two loads are in flight at once.
template <class T>
KERNEL void gather(const T* values, const unsigned* indices, T* sums, unsigned count) {
  T sum = 0;
  unsigned next = count > 0 ? indices[lane() * count] : 0;
  for (unsigned turn = 0; turn < count; ++turn) {
    const unsigned index = next;
    next = indices[lane() * count + (turn + 1 < count ? turn + 1 : turn)];
    sum += values[index];
  }
  sums[lane()] = sum;
}
template KERNEL void gather<float>(const float*, const unsigned*, float*, unsigned);

// Arithmetic alone, so its waves compete for the vector unit and hide each other's time.
KERNEL void iterate(float* points, unsigned count) {
  float x = points[lane()];
  for (unsigned turn = 0; turn < count; ++turn) {
    x = 3.7f * x * (1 - x);
  }
  points[lane()] = x;
}

}  // namespace sample
