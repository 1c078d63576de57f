#include <telar/tasks/amr/links.hpp>
#include <telar/tasks/amr/nesting.hpp>

namespace telar::amr {
namespace {

class Linker {
public:
    Linker(Runtime& runtime, const Method& method, int level, const Layout& near,
           const Layout* parents)
        : runtime_(runtime), method_(method), domain_(method.plan.domain), level_(level),
          layouts_{&near, parents} {}

    /// `fill(key, row)` returns whether the block has work. A row adds at most `widest` tiles to a
    /// task.
    std::shared_ptr<const Links> build(const Layout& layout, int columns, int widest,
                                       const auto& fill) {
        const std::size_t terms = method_.tableau.stages() + 1;
        std::vector<int> table;
        for (int index = 0; index < std::ssize(layout.packs); ++index) {
            const Layout::Pack& pack = layout.packs[index];
            const std::size_t earlier = links_->runs.size();
            owner_ = pack.owner;
            table.assign(std::size_t{pack.count + 0U} * columns, missing);
            bool works = false;
            for (int slot = 0; slot < pack.count; ++slot) {
                if (slot == 0 || run().near.size() + terms * (run().parents.size() + 1) + widest >
                                     most_tiles_across) {
                    links_->runs.push_back({index, slot, 0, {}, {}});
                }
                ++run().slots;
                int* row = &table[std::size_t{slot + 0U} * columns];
                name(layout.blocks[pack.first + slot], row);
                works = fill(layout.blocks[pack.first + slot], row) || works;
            }
            if (!works) {
                links_->runs.resize(earlier);
                continue;
            }
            const auto host =
                links_->tables.try_emplace(index, runtime_, pack.count, columns, pack.owner)
                    .first->second.write();
            std::copy_n(table.begin(), host.size(), host.begin());
        }
        attach_imports(layout);
        return links_;
    }

    static void name(const Key& key, int* row) {
        row[Window::panel] = key.panel;
        std::ranges::copy(key.at, row + Window::key);
    }

    /// The link to a block, of which `box` is read; or all, with no parcel, if there is no box.
    int link(int kind, const std::optional<Key>& key, const std::optional<Cuboid>& box) {
        const Layout& layout = *layouts_[kind];
        const int block = key ? layout.blocks.find(*key) : outside;
        if (block < 0) {
            return block;
        }
        const int pack = layout.pack_of[block];
        const int slot = block - layout.packs[pack].first;
        if (box && !box->empty() && layout.packs[pack].owner != owner_) {
            Cuboid& needed = needs_[{kind, pack, owner_}].try_emplace(slot, *box).first->second;
            needed = needed.with(*box);
        }
        std::vector<Links::Source>& sources = kind == 0 ? run().near : run().parents;
        const auto tile = std::ranges::find(sources, pack, &Links::Source::pack) - sources.begin();
        if (tile == std::ssize(sources)) {
            sources.push_back({pack, nullptr});
        }
        return static_cast<int>(tile) << slot_bits | slot;
    }

    void link_siblings(const Key& key, int reach, int* window) {
        const Cuboid steps = cube(-1, 2);
        const Cuboid padded = cube(-reach, domain_.block + reach);
        window[Window::gaps] = 0;
        steps.each([&](const Int3& step, int index) {
            const int found = link(0, neighbour(domain_, level_, key, step), part(padded, step));
            window[Window::siblings + index] = found;
            window[Window::gaps] |= found == missing ? 1 << index : 0;
        });
    }

    void link_parents(const Key& key, int reach, int* window) {
        const int half = domain_.block / 2;
        const int margin = (reach + 1) / 2 + method_.plan.taps / 2;
        Cuboid box;
        for (int axis = 0; axis < domain_.dimensions; ++axis) {
            const int first = (key.at[axis] & 1) * half;
            box = box.along(axis, first - margin, first + half + margin);
        }
        for (int corner = 0; corner < 1 << domain_.dimensions; ++corner) {
            const Int3 step = towards_parent(key, corner);
            window[Window::parents(domain_.dimensions) + cube(-1, 2).index(step)] =
                link(1, neighbour(domain_, level_ - 1, key.parent(), step), part(box, step));
        }
    }

private:
    Links::Run& run() { return links_->runs.back(); }
    Cuboid cube(int from, int to) const { return Cuboid::cube(domain_.dimensions, from, to); }

    /// Of a box, in the cells of the block that lies a step away.
    std::optional<Cuboid> part(const Cuboid& box, const Int3& step) const {
        if (runtime_.ranks() == 1) {
            return std::nullopt;
        }
        Cuboid own = box.within(step, domain_.block);
        unroll<3>([&](int axis) {
            own.low[axis] -= step[axis] * domain_.block;
            own.high[axis] -= step[axis] * domain_.block;
        });
        return own;
    }

    void attach_imports(const Layout& layout) {
        std::map<Int3, std::shared_ptr<const Links::Import>> imports;
        for (const auto& [which, boxes] : needs_) {
            Links::Import import{
                {runtime_, boxes.size(), 1, layouts_[which[0]]->packs[which[1]].owner},
                0,
                which[1]};
            const auto host = import.slices.write();
            for (std::size_t index = 0; const auto& [slot, box] : boxes) {
                if (host.data) {
                    host[index++] = {slot, box, import.numbers};
                }
                import.numbers += std::size_t{box.cells() + 0U} * method_.plan.fields;
            }
            imports[which] = std::make_shared<Links::Import>(import);
        }
        for (Links::Run& each : links_->runs) {
            for (int kind = 0; kind < 2 && !needs_.empty(); ++kind) {
                for (Links::Source& source : kind == 0 ? each.near : each.parents) {
                    source.import = imports[{kind, source.pack, layout.packs[each.pack].owner}];
                }
            }
        }
    }

    Runtime& runtime_;
    const Method& method_;
    const Domain& domain_;
    int level_;
    int owner_ = 0;
    std::array<const Layout*, 2> layouts_;
    std::shared_ptr<Links> links_ = std::make_shared<Links>();
    /// By kind, pack and reading rank, and then by slot.
    std::map<Int3, std::map<int, Cuboid>> needs_;
};

int widest_window(const Method& method) {
    const int dimensions = method.plan.domain.dimensions;
    return power(3, dimensions) + ((method.tableau.stages() + 1) << dimensions);
}

} // namespace

std::shared_ptr<const Links> link_level(Runtime& runtime, const Method& method, int level,
                                        const Layout& layout, const Layout* parents) {
    const Domain& domain = method.plan.domain;
    const int columns = Window::columns(domain.dimensions);
    const int halo = std::max(method.plan.halo, method.plan.refined ? method.detail_halo() : 0);
    Linker linker(runtime, method, level, layout, parents);
    const auto fill = [&](const Key& key, int reach, int* window) {
        linker.link_siblings(key, reach, window);
        if (window[Window::gaps] != 0 ||
            (parents && method.options.criterion == Criterion::richardson)) {
            linker.link_parents(key, reach, window);
        }
    };
    return linker.build(layout, columns * (domain.sphere ? 5 : 1),
                        widest_window(method) * (domain.sphere ? 3 : 1),
                        [&](const Key& key, int* row) {
                            fill(key, halo, row);
                            for (int edge = 0; edge < 4 && domain.sphere; ++edge) {
                                row += columns;
                                if (const auto place = beyond_seam(domain, level, key, edge)) {
                                    Linker::name(*place, row);
                                    fill(*place, seam_reach, row);
                                }
                            }
                            return true;
                        });
}

std::shared_ptr<const Links> link_former(Runtime& runtime, const Method& method, int level,
                                         const Layout& layout, const Layout& former,
                                         const Layout* parents) {
    const Domain& domain = method.plan.domain;
    const int middle = power(3, domain.dimensions) / 2;
    Linker linker(runtime, method, level, former, parents);
    return linker.build(layout, Window::columns(domain.dimensions), widest_window(method),
                        [&](const Key& key, int* row) {
                            row[Window::siblings + middle] = linker.link(0, key, domain.interior());
                            row[Window::gaps] =
                                row[Window::siblings + middle] == missing ? 1 << middle : 0;
                            if (row[Window::gaps] != 0) {
                                linker.link_parents(key, 0, row);
                            }
                            return true;
                        });
}

std::shared_ptr<const Links> link_children(Runtime& runtime, const Method& method, int level,
                                           const Layout& layout, const Layout& children) {
    const Domain& domain = method.plan.domain;
    const Cuboid tiles = Family::tiles(domain.dimensions);
    Linker linker(runtime, method, level, children, nullptr);
    return linker.build(
        layout, Family::children + tiles.cells(), tiles.cells(), [&](const Key& key, int* row) {
            bool touched = false;
            tiles.each([&](const Int3& tile, int index) {
                const auto beyond =
                    std::ranges::count_if(tile, [](int at) { return at < 0 || at > 1; });
                if (beyond <= (method.plan.points() ? 0 : 1)) {
                    row[Family::children + index] =
                        linker.link(0, child_at(domain, level, key, tile), std::nullopt);
                    touched = touched || row[Family::children + index] >= 0;
                }
            });
            return touched;
        });
}

} // namespace telar::amr
