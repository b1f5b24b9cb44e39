// OpenCL states what HIP leaves out: the names and types of arguments, and a required size.
__attribute__((reqd_work_group_size(8, 4, 2)))
kernel void scale(global const float* input, local int* scratch, float factor) {
  scratch[0] = (int)(input[0] * factor);
}
