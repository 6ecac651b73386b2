// A scene graph that plays a space battle. Nodes point to their parents, and their callbacks
// capture the nodes themselves. Each frame spawns, updates, re-parents and removes subtrees.

#include "../twins/inputs.hpp"
#include "node.hpp"

#include <iostream>

namespace scene {
namespace {

struct Ship : Sprite {
    using Sprite::Sprite;

    int armour = 3;
    mem::Function<void()> on_hit;

    using Fields = Sprite::Fields::extend<Ship, &Ship::on_hit>;
};

class Battle {
public:
    explicit Battle(int ships) : ships_(static_cast<std::size_t>(ships)) {
        for (auto& ship : ships_) {
            ship = launch_ship();
        }
    }

    void play_frame(Canvas& canvas) {
        root_->update();
        for (const auto& action : after_update_) {
            action();
        }
        after_update_.clear();
        for (auto& ship : ships_) {
            if (ship->removed()) {
                ship = launch_ship();
            }
        }
        root_->draw(canvas, {});
    }

private:
    Ptr<Ship> launch_ship() {
        auto ship = mem::make<Ship>("ship " + std::to_string(++launched_), scatter(500));
        Ship* self = &*ship;
        self->on_update = [self, course = scatter(2)] { self->position = self->position + course; };
        self->on_hit = [this, self] { damage(*self); };

        Node* engine = self->spawn<Sprite>("engine", Point{0, -8});
        engine->on_update = [this, engine] {
            if (dice_.roll(2) == 0) {
                add_spark(*effects_, engine->world_position());
            }
        };
        for (const int side : {-4, 4}) {
            Node* turret = self->spawn<Sprite>("turret", Point{side, 0});
            turret->on_update = [this, turret] {
                if (dice_.roll(30) == 0) {
                    fire(*turret);
                }
            };
        }
        self->spawn<Sprite>("cargo", Point{0, 4})
            ->spawn<Label>("supplies for the outer colonies", Point{});
        fleet_->add(ship);
        return ship;
    }

    /// A missile can outlast its target's time in the scene, so it holds on to the target.
    void fire(Node& turret) {
        Node* missile = effects_->spawn<Sprite>("missile", turret.world_position());
        missile->spawn<Sprite>("flame", Point{0, -1});
        missile->on_update = [missile, target = any_ship(),
                              frames_left = 4 + dice_.roll(8)]() mutable {
            const Point gap = target->position - missile->position;
            missile->position = missile->position + Point{gap.x / frames_left, gap.y / frames_left};
            if (--frames_left == 0) {
                missile->remove();
                if (!target->removed()) {
                    target->on_hit();
                }
            }
        };
    }

    void damage(Ship& ship) {
        Node* notice =
            ship.spawn<Label>("armour is down to " + std::to_string(--ship.armour), Point{0, 10});
        notice->on_update = [notice] {
            if (++notice->position.y == 20) {
                notice->remove();
            }
        };
        if (ship.armour > 0) {
            return;
        }
        ship.remove();
        explode(ship.world_position());
        if (Node* cargo = ship.find("cargo")) {
            after_update_.push_back([cargo, finder = any_ship()] { cargo->move_to(*finder); });
        }
    }

    void explode(Point at) {
        Node* explosion = effects_->spawn<Node>("explosion", at);
        for (int count = 0; count < 12; ++count) {
            add_spark(*explosion, scatter(5));
        }
        explosion->on_update = [explosion] {
            if (explosion->find("spark") == nullptr) {
                explosion->remove();
            }
        };
    }

    void add_spark(Node& parent, Point at) {
        Sprite* spark = parent.spawn<Sprite>("spark", at);
        spark->on_update = [spark, drift = scatter(3), fading = 20 + dice_.roll(60)] {
            spark->position = spark->position + drift;
            spark->brightness -= fading;
            if (spark->brightness <= 0) {
                spark->remove();
            }
        };
    }

    Ptr<Ship> any_ship() {
        return ships_[static_cast<std::size_t>(dice_.roll(static_cast<int>(ships_.size())))];
    }

    Point scatter(int reach) {
        return {dice_.roll(2 * reach + 1) - reach, dice_.roll(2 * reach + 1) - reach};
    }

    inputs::Dice dice_;
    std::uint64_t launched_ = 0;
    Ptr<Node> root_ = mem::make<Node>("root", Point{});
    Node* fleet_ = root_->spawn<Node>("fleet", Point{});
    Node* effects_ = root_->spawn<Node>("effects", Point{});
    mem::Vector<Ref<Ship>> ships_;
    mem::Vector<mem::Function<void()>> after_update_;
};

} // namespace
} // namespace scene

int main(int argc, char** argv) try {
    if (argc != 3) {
        std::cerr << "usage: " << argv[0] << " SHIPS FRAMES\n";
        return 2;
    }
    [[maybe_unused]] mem::Heap heap;
    scene::Battle battle{inputs::count_from(argv[1])};
    scene::Canvas canvas;
    for (int frames = inputs::count_from(argv[2]); frames > 0; --frames) {
        battle.play_frame(canvas);
    }
    std::cout << "checksum " << canvas.checksum << '\n';
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
