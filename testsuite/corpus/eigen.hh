#pragma once
#include <Eigen/Dense>
#include <Eigen/Sparse>
