#include <telar/tasks/amr/levels.hpp>

#include <fmt/core.h>

namespace telar::amr {
namespace {

Grain grain_for(Runtime& runtime, const Model& model) {
    const Grain grain(runtime);
    return model.on_gpus ? grain : grain.on_cores();
}

auto terms_of(const std::vector<std::shared_ptr<Array>>& stages, const Mix& mix) {
    std::vector terms{std::pair(stages[0], 1.0)};
    for (std::size_t stage = 1; stage < stages.size(); ++stage) {
        if (mix[stage] != 0) {
            terms.emplace_back(stages[stage], mix[stage]);
        }
    }
    return terms;
}

std::shared_ptr<Array> new_array(const Layout& layout) {
    return std::make_shared<Array>(Array{std::vector<Lease>(layout.packs.size())});
}

/// Whoever else holds the array keeps its packs.
std::vector<Lease> spend(std::shared_ptr<Array>& array) {
    return array ? std::exchange(array, nullptr)->packs : std::vector<Lease>{};
}

} // namespace

Levels::Levels(Runtime& runtime, Model model, Method method)
    : runtime(runtime), model(std::move(model)), method(std::move(method)),
      grain(grain_for(runtime, this->model)), pool(runtime, grain, this->method) {}

void Levels::check_room(double blocks) const {
    const double needed = blocks * method.block_bytes();
    const auto room = static_cast<double>(grain.host_bytes * grain.ranks);
    if (needed > 0.9 * room || blocks > 1e9) {
        throw Error(fmt::format(
            "{:.0f} blocks of {} cells need {:.3g} GB, and there are {:.3g}: take fewer cells or "
            "levels, a higher threshold, or more ranks",
            blocks, method.plan.domain.block_cells(), needed / 1e9, room / 1e9));
    }
}

const Lease& Levels::pack(int level, int index) {
    Lease& lease = all[level].now->packs[index];
    if (!lease) {
        lease = pool.take(method.plan.block_numbers(), all[level].layout->packs[index].owner);
    }
    return lease;
}

void Levels::rebuild(int first, std::vector<BlockSet> blocks,
                     const std::function<void(int, Level)>& fill) {
    blocks.erase(std::ranges::find(blocks, 0, &BlockSet::size), blocks.end());
    const int former_finest = finest();
    all.resize(first + blocks.size());
    std::size_t count = 0;
    for (int index = 0; index <= finest(); ++index) {
        count += (index < first ? all[index].layout->blocks : blocks[index - first]).size();
    }
    check_room(static_cast<double>(count));

    const Plan& plan = method.plan;
    std::vector<bool> changed(all.size() + 1);
    changed.back() = finest() != former_finest;
    for (int index = first; index <= finest(); ++index) {
        Level& level = all[index];
        changed[index] = !level.layout || level.layout->blocks != blocks[index - first];
        if (changed[index]) {
            Level former = std::exchange(level, {});
            former.digests = former.ledgers = {};
            level.layout = pool.lay_out(std::move(blocks[index - first]));
            level.now = new_array(*level.layout);
            for (const Layout::Pack& pack : level.layout->packs) {
                level.digests.push_back(
                    pool.take(index > 0 ? plan.digest_numbers() : 0, pack.owner));
            }
            fill(index, std::move(former));
        }
        if (changed[index] || (index > 0 && changed[index - 1])) {
            level.links = link_level(runtime, method, index, *level.layout,
                                     index > 0 ? all[index - 1].layout.get() : nullptr);
        }
    }
    for (int index = std::max(first - 1, 0); index <= finest(); ++index) {
        if (changed[index] || changed[index + 1]) {
            link_family(index);
        }
    }
}

void Levels::link_family(int index) {
    Level& level = all[index];
    level.family = index < finest() ? link_children(runtime, method, index, *level.layout,
                                                    *all[index + 1].layout)
                                    : std::make_shared<Links>();
    level.ledgers.clear();
    for (int at = 0; const Layout::Pack& pack : level.layout->packs) {
        const bool books = level.family->tables.contains(at++) && !method.plan.points();
        level.ledgers.push_back(pool.take(books ? method.plan.ledger_numbers() : 0, pack.owner));
    }
}

const Tile<double>& Levels::bring(Array& array, const Links::Source& source, int rank) {
    const Tile<double>& pack = *array.packs[source.pack];
    if (!source.import) {
        return pack;
    }
    Lease& mirror = array.mirrors[source.import];
    if (!mirror) {
        mirror = pool.take(method.plan.block_numbers(), rank);
        const Tile<double> parcel(runtime, source.import->numbers, 1, pack.owner());
        const Hints hints = grain.hints(most_levels + 1);
        runtime.submit<Looped<Wrap>>(hints, method.plan.domain, source.import->slices, pack,
                                     parcel);
        runtime.submit<Looped<Unwrap>>(hints, method.plan.domain, source.import->slices, *mirror,
                                       parcel);
    }
    return *mirror;
}

const Tile<Note>& Levels::note(int level, int pack) {
    const auto& packs = all[level].layout->packs;
    const int owner = packs[pack].owner;
    const auto first =
        std::ranges::lower_bound(packs, owner, {}, &Layout::Pack::owner) - packs.begin();
    const auto [entry, fresh] =
        notes_.try_emplace({owner, level, pack - static_cast<int>(first)}, runtime, 1, 1, owner);
    if (fresh) {
        std::ranges::fill(entry->second.write(), Note{});
    }
    return entry->second;
}

Order Levels::order(int level, double time, int halo, bool corners) const {
    return {.plan = method.plan, .level = level, .halo = halo, .corners = corners, .time = time};
}

void Levels::launch(const Links& links, Order order, std::vector<Lease> near, const Terms& parents,
                    const std::function<void(const Launch&, int)>& submit, const Terms& earlier,
                    Blend* own) {
    std::vector<Tile<double>> read;
    // Parents are read again and again. What other ranks get of `near` lives for this launch only.
    Array once{std::move(near)};
    std::vector<int> readers(once.packs.size());
    for (const Links::Run& run : links.runs) {
        for (const Links::Source& source : run.near) {
            ++readers[source.pack];
        }
    }
    for (const Links::Run& run : links.runs) {
        const Tile<int>& table = links.tables.at(run.pack);
        const auto add = [&](Array& array, std::span<const Links::Source> sources) {
            for (const Links::Source& source : sources) {
                read.push_back(bring(array, source, table.owner()));
            }
        };
        const auto blend = [&](const Terms& terms, std::span<const Links::Source> sources) {
            Blend made{.terms = 0};
            for (const auto& [array, weight] : terms) {
                made.first[made.terms] = static_cast<int>(read.size());
                made.weights[made.terms++] = weight;
                add(*array, sources);
            }
            return made;
        };
        read.clear();
        add(once, run.near);
        order.parents = blend(parents, run.parents);
        if (own) {
            *own = blend(earlier, std::array{Links::Source{run.pack, nullptr}});
        }
        order.first_slot = run.first_slot;
        order.slots = run.slots;
        submit({runtime, grain.hints(order.level), order, table, read}, run.pack);
        for (const Links::Source& source : run.near) {
            if (--readers[source.pack] == 0) {
                once.packs[source.pack].reset();
                std::erase_if(once.mirrors, [&](const auto& mirror) {
                    return mirror.first->pack == source.pack;
                });
            }
        }
    }
}

Levels::Terms Levels::parents_at(int level, int stage, double theta) const {
    if (level == 0) {
        return {};
    }
    const Level& parent = all[level - 1];
    if (theta == 1 || parent.stages.empty()) {
        return {{parent.now, 1}};
    }
    return method.options.subcycle
               ? terms_of(parent.stages, model.linear ? method.tableau.linear_ghost(stage, theta)
                                                      : method.tableau.ghost(stage, theta))
               : Terms{{parent.stages[stage], 1}};
}

void Levels::step(int level, const Moment& moment) {
    Level& own = all[level];
    const Tableau& tableau = method.tableau;
    const bool hancock = method.plan.hancock();
    // Then nothing needs the old cells after this step, so the new ones take their place.
    const bool replaces = hancock && level == finest();
    own.stages = {std::move(own.now)};
    for (int index = 0; index < tableau.stages(); ++index) {
        own.now = new_array(*own.layout);
        Stage stage{.step = moment.step,
                    .weight = tableau.weight(index),
                    .share = tableau.share(index),
                    .reversed = moment.reversed,
                    .careful = moment.careful,
                    .opens_ledger = index == 0,
                    .opens_digest = index == 0 && moment.theta == 0,
                    .verdict = index + 1 == tableau.stages() ? moment.verdict : Verdict{}};
        launch(
            *own.links,
            order(level, moment.time + tableau.time(index) * moment.step, method.plan.halo,
                  hancock || model.mixed),
            replaces ? spend(own.stages[0]) : own.stages.back()->packs,
            parents_at(level, index, moment.theta),
            [&](const Launch& task, int pack) {
                stage.has_ledger = own.ledgers[pack]->columns() > 1;
                (hancock ? model.hancock : model.stage)(task, stage, *this->pack(level, pack),
                                                        *own.digests[pack], *own.ledgers[pack],
                                                        note(level, pack));
            },
            hancock ? Terms{} : terms_of(own.stages, tableau.base(index)), &stage.own);
        own.stages.push_back(own.now);
    }
    if (level == finest()) {
        own.stages.clear();
    }
}

void Levels::synchronise(int level, double time, bool refluxes, const Verdict& verdict) {
    Level& parent = all[level];
    const Level& child = all[level + 1];
    const bool points = method.plan.points();
    launch(*child.links, order(level + 1, time, points ? method.plan.halo : 0, true),
           child.now->packs, parents_at(level + 1, 0, 1),
           [&](const Launch& task, int pack) { model.digest(task, *child.digests[pack]); });
    launch(*parent.family, order(level, time, 0, false), child.digests, {},
           [&](const Launch& task, int pack) {
               model.synchronise(task, refluxes && !points, verdict, *this->pack(level, pack),
                                 *parent.ledgers[pack], note(level, pack));
           });
    parent.now->mirrors.clear();
    parent.stages.clear();
}

void Levels::tag(int level, double time, double theta, const Tagging& tagging) {
    Level& own = all[level];
    const bool compares = tagging.criterion == Criterion::richardson;
    const int halo =
        tagging.criterion == Criterion::detail ? method.detail_halo() : method.plan.halo;
    own.tags.clear();
    launch(*own.links, order(level, time, halo, compares || model.mixed), own.now->packs,
           parents_at(level, 0, theta), [&](const Launch& task, int) {
               model.tag(task, tagging,
                         own.tags.emplace_back(runtime, task.order.slots, 1, task.links.owner()));
           });
}

void Levels::remap(int level, Level former, double time, const Verdict& verdict) {
    const Level& own = all[level];
    const Layout none;
    const auto links =
        link_former(runtime, method, level, *own.layout, former.layout ? *former.layout : none,
                    level > 0 ? all[level - 1].layout.get() : nullptr);
    launch(*links, order(level, time, 0, true), spend(former.now), parents_at(level, 0, 1),
           [&](const Launch& task, int pack) {
               model.remap(task, verdict, *this->pack(level, pack), note(level, pack));
           });
}

void Levels::inspect(int level, double time, const Verdict& verdict) {
    Level former = all[level];
    all[level].now = new_array(*former.layout);
    remap(level, std::move(former), time, verdict);
}

std::vector<Tags> Levels::take_tags(int level) {
    std::vector<Tags> tags;
    for (const Tile<Tags>& tile : std::exchange(all[level].tags, {})) {
        const auto host = tile.read();
        tags.insert(tags.end(), host.begin(), host.end());
    }
    return tags;
}

Note Levels::collect_notes() {
    std::vector<Tile<Note>> notes;
    notes.reserve(notes_.size());
    for (const auto& [place, tile] : notes_) {
        notes.push_back(tile);
    }
    // Each rank merges its own, and then one merges those.
    for (bool local = true; notes.size() > 1; local = false) {
        std::vector<Tile<Note>> merged;
        for (std::span rest(notes); !rest.empty();) {
            std::size_t count = 1;
            while (count < std::min(rest.size(), most_tiles_across) &&
                   (!local || rest[count].owner() == rest[0].owner())) {
                ++count;
            }
            runtime.submit<Looped<Collect>>(grain.hints(),
                                            merged.emplace_back(runtime, 1, 1, rest[0].owner()),
                                            rest.first(count));
            rest = rest.subspan(count);
        }
        notes = std::move(merged);
    }
    return notes[0].read()[0];
}

} // namespace telar::amr
