#pragma once

#include "../twins/memory.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

namespace scene {

using mem::Ptr;
using mem::Ref;

struct Point {
    int x = 0;
    int y = 0;

    Point operator+(Point other) const { return {x + other.x, y + other.y}; }
    Point operator-(Point other) const { return {x - other.x, y - other.y}; }
};

/// Stands in for a renderer: all that is drawn goes into a checksum.
struct Canvas {
    void plot(Point at, std::uint64_t colour) {
        checksum = checksum * 31 + static_cast<std::uint32_t>(at.x * 7 + at.y) + colour;
    }

    std::uint64_t checksum = 0;
};

class Node {
public:
    Node(std::string name, Point start) : position{start}, name_{std::move(name)} {}
    virtual ~Node() = default;

    [[nodiscard]] Point world_position() const {
        return parent_ ? parent_->world_position() + position : position;
    }

    /// The first child of that name, or null.
    [[nodiscard]] Node* find(std::string_view name) const {
        const auto found = std::ranges::find_if(
            children_, [&](const auto& child) { return child->name_ == name; });
        return found == children_.end() ? nullptr : found->get();
    }

    template <class T, class... Args>
    T* spawn(Args&&... args) {
        auto child = mem::make<T>(std::forward<Args>(args)...);
        T* const result = &*child;
        add(std::move(child));
        return result;
    }

    void add(Ptr<Node> child) {
        child->parent_ = this;
        children_.push_back(std::move(child));
    }

    /// Keeps its place in the world. Not for use during update().
    void move_to(Node& new_parent) {
        position = world_position() - new_parent.world_position();
        auto& siblings = parent_->children_;
        const auto place = std::ranges::find_if(
            siblings, [this](const auto& sibling) { return sibling.get() == this; });
        Ptr<Node> self = std::move(*place);
        siblings.erase(place);
        new_parent.add(std::move(self));
    }

    /// It leaves the scene, with all below it, when that is next drawn.
    void remove() { removed_ = true; }
    [[nodiscard]] bool removed() const { return removed_; }

    void update() {
        if (on_update) {
            on_update();
        }
        // By index, because a callback may add children.
        for (std::size_t index = 0; index < children_.size(); ++index) {
            children_[index]->update();
        }
    }

    void draw(Canvas& canvas, Point origin) {
        const Point here = origin + position;
        paint(canvas, here);
        if (!children_.empty()) {
            erase_if(children_, [](const auto& child) { return child->removed_; });
            for (const auto& child : children_) {
                child->draw(canvas, here);
            }
        }
    }

    Point position; ///< relative to the parent
    mem::Function<void()> on_update;

private:
    virtual void paint(Canvas&, Point) const {}

    std::string name_;
    mem::Link<Node> parent_ = nullptr;
    mem::Vector<Ref<Node>> children_;
    bool removed_ = false;

public:
    using Fields = mem::Fields<Node, &Node::on_update, &Node::parent_, &Node::children_>;
};

class Sprite : public Node {
public:
    using Node::Node;

    int brightness = 255;

    using Fields = Node::Fields::extend<Sprite>;

private:
    void paint(Canvas& canvas, Point at) const override {
        canvas.plot(at, static_cast<std::uint64_t>(brightness));
    }
};

class Label : public Node {
public:
    Label(std::string text, Point start) : Node{"label", start}, text_{std::move(text)} {}

    using Fields = Node::Fields::extend<Label>;

private:
    void paint(Canvas& canvas, Point at) const override { canvas.plot(at, text_.size()); }

    std::string text_;
};

} // namespace scene
