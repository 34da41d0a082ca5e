/* A workload of small inline functions: traces rays through spheres, then sorts and smooths the
 * picture. Prints a checksum. */
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

namespace
{

class Vec
{
  public:
    Vec(double x, double y, double z) : parts{x, y, z}
    {
    }
    double x() const
    {
        return parts[0];
    }
    double y() const
    {
        return parts[1];
    }
    double z() const
    {
        return parts[2];
    }
    Vec operator+(const Vec &other) const
    {
        return {x() + other.x(), y() + other.y(), z() + other.z()};
    }
    Vec operator*(double factor) const
    {
        return {x() * factor, y() * factor, z() * factor};
    }
    Vec operator-(const Vec &other) const
    {
        return *this + other * -1;
    }
    double dot(const Vec &other) const
    {
        return x() * other.x() + y() * other.y() + z() * other.z();
    }
    Vec unit() const
    {
        return *this * (1 / std::sqrt(dot(*this)));
    }

  private:
    double parts[3];
};

struct Ray {
    Vec origin, direction;
    Vec at(double distance) const
    {
        return origin + direction * distance;
    }
};

struct Sphere {
    Vec centre;
    double radius;

    /* Not positive if the ray misses. */
    double distance(const Ray &ray) const
    {
        Vec offset = centre - ray.origin;
        double along = offset.dot(ray.direction);
        double square = along * along - offset.dot(offset) + radius * radius;
        return square < 0 ? 0 : along - std::sqrt(square);
    }
};

template <typename Cell> class Grid
{
  public:
    explicit Grid(int side) : length(side), cells(size_t(side) * size_t(side))
    {
    }
    int side() const
    {
        return length;
    }
    bool holds(int x, int y) const
    {
        return x >= 0 && y >= 0 && x < side() && y < side();
    }
    Cell &operator()(int x, int y)
    {
        return cells[size_t(y) * size_t(side()) + size_t(x)];
    }
    auto begin()
    {
        return cells.begin();
    }
    auto end()
    {
        return cells.end();
    }

  private:
    int length;
    std::vector<Cell> cells;
};

template <typename Number> Number within(Number value, Number low, Number high)
{
    return value < low ? low : value > high ? high : value;
}

double shade(const std::vector<Sphere> &scene, const Ray &ray, int bounces)
{
    const Sphere *nearest = nullptr;
    double shortest = INFINITY;
    for (const Sphere &sphere : scene) {
        double distance = sphere.distance(ray);
        if (distance > 1e-6 && distance < shortest) {
            shortest = distance;
            nearest = &sphere;
        }
    }
    if (!nearest)
        return ray.direction.y() / 4 + 0.25;
    Vec point = ray.at(shortest), normal = (point - nearest->centre).unit();
    double light = within(normal.dot(Vec(1, 2, -2).unit()), 0.0, 1.0);
    Ray onward = {point, ray.direction - normal * (2 * normal.dot(ray.direction))};
    return bounces == 0 ? light : (light + shade(scene, onward, bounces - 1)) / 2;
}

Grid<int> smoothed(Grid<int> &picture)
{
    Grid<int> result(picture.side());
    for (int y = 0; y < picture.side(); y++)
        for (int x = 0; x < picture.side(); x++) {
            int sum = 0;
            for (int down = -1; down <= 1; down++)
                for (int across = -1; across <= 1; across++)
                    if (picture.holds(x + across, y + down))
                        sum += picture(x + across, y + down);
            result(x, y) = within(sum / 9, 0, 255);
        }
    return result;
}

} // namespace

int main()
{
    const int side = 600;
    std::vector<Sphere> scene;
    for (int i = 0; i < 25; i++)
        scene.push_back({Vec(i % 5 - 2, int(i / 5) - 2, 5 + i % 3), 0.45});
    Grid<int> picture(side);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            Vec towards = Vec(x - side / 2.0, y - side / 2.0, side).unit();
            picture(x, y) = int(255 * shade(scene, {Vec(0, 0, 0), towards}, 3));
        }
    for (int pass = 0; pass < 3; pass++)
        picture = smoothed(picture);
    std::sort(picture.begin(), picture.end(), [](int left, int right) { return left > right; });
    unsigned checksum = 0;
    for (int cell : picture)
        checksum = checksum * 31 + unsigned(cell);
    std::printf("%u\n", checksum);
    return 0;
}
