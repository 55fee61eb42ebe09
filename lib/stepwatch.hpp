// Timer and span classes for C++11 and later. See stepwatch-cxx(3).
// SPDX-License-Identifier: MIT
#ifndef STEPWATCH_HPP
#define STEPWATCH_HPP

#include <cerrno>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <ostream>
#include <string>
#include <system_error>
#include <utility>

#include "stepwatch.h"

#if defined(__GNUC__) && __INCLUDE_LEVEL__
#pragma GCC system_header
#endif

namespace stepwatch
{

// Owns a stepwatch_timer, and runs from its construction. One that was moved from may only be
// assigned to or destroyed.
class timer
{
  public:
    // With a stream, which must outlive the timer, it is printed there when it is destroyed.
    explicit timer(const std::string &name_ = "timer", std::ostream *at_end_ = nullptr)
        : timer(stepwatch_timer_new(name_.c_str()), at_end_)
    {
    }

    timer(const std::string &name_, std::ostream &at_end_) : timer(name_, &at_end_)
    {
    }

    // These throw std::system_error, with the reason, if the device cannot be timed.
    // The last parameter is left out: it is filled in by the caller's file, whose default stream
    // may differ from that of the file whose copy of this function is linked.
    static timer cuda(const std::string &name_, void *stream_,
                      void *null_ = STEPWATCH_DEFAULT_STREAM_)
    {
        // Through a pointer, the call skips the header's wrapper and its default stream.
        stepwatch_timer *(*volatile create_)(const char *, void *) = stepwatch_timer_new_cuda;

        return on_device_(create_(name_.c_str(), stream_ ? stream_ : null_));
    }

    static timer opencl(const std::string &name_, void *queue_)
    {
        return on_device_(stepwatch_timer_new_opencl(name_.c_str(), queue_));
    }

    timer(timer &&other_) noexcept : owned_(other_.owned_), stream_at_end_(other_.stream_at_end_)
    {
        other_.owned_ = nullptr;
        other_.stream_at_end_ = nullptr;
    }

    timer &operator=(timer &&other_) noexcept
    {
        timer replaced_(std::move(other_));

        std::swap(owned_, replaced_.owned_);
        std::swap(stream_at_end_, replaced_.stream_at_end_);
        return *this;
    }

    ~timer()
    {
        if (stream_at_end_) {
            pause();
            try {
                *stream_at_end_ << str() + '\n' << std::flush;
            } catch (...) {
                // The stream's state tells of the failure; a destructor must not throw.
            }
        }
        stepwatch_timer_free(owned_);
    }

    // clang-format off
    void start() noexcept { stepwatch_timer_start(owned_); }
    void pause() noexcept { stepwatch_timer_pause(owned_); }
    void resume() noexcept { stepwatch_timer_resume(owned_); }
    void restart() noexcept { stepwatch_timer_restart(owned_); }
    void reset() noexcept { stepwatch_timer_reset(owned_); }
    double lap() noexcept { return stepwatch_timer_lap(owned_); }
    double elapsed() const noexcept { return stepwatch_timer_elapsed(owned_); }
    std::uint64_t count() const noexcept { return stepwatch_timer_count(owned_); }
    void print_on_destruction(std::ostream *stream_) noexcept { stream_at_end_ = stream_; }
    stepwatch_timer *get() const noexcept { return owned_; }
    // clang-format on

    std::chrono::duration<double> duration() const noexcept
    {
        return std::chrono::duration<double>(elapsed());
    }

    // The line of stepwatch_timer_print(), without its newline.
    std::string str() const
    {
        const std::unique_ptr<char, void (*)(void *)> text_(stepwatch_timer_text(owned_),
                                                            std::free);

        if (!text_)
            throw std::bad_alloc();
        return text_.get();
    }

  private:
    timer(stepwatch_timer *handle_, std::ostream *at_end_)
        : owned_(handle_), stream_at_end_(at_end_)
    {
        if (!handle_)
            throw std::bad_alloc();
        start();
    }

    static timer on_device_(stepwatch_timer *handle_)
    {
        if (!handle_)
            throw std::system_error(errno, std::generic_category(), stepwatch_gpu_error());
        return timer(handle_, nullptr);
    }

    stepwatch_timer *owned_;
    std::ostream *stream_at_end_;
};

inline std::ostream &operator<<(std::ostream &stream_, const timer &shown_)
{
    return stream_ << shown_.str();
}

// Owns a stepwatch_span, which ends when this is destroyed, in whichever thread that is.
class span
{
  public:
    span() noexcept = default;

    explicit span(const char *name_) noexcept : open_(stepwatch_span_begin(name_))
    {
    }

    explicit span(const std::string &name_) noexcept : span(name_.c_str())
    {
    }

    span(span &&other_) noexcept : open_(other_.open_)
    {
        other_.open_ = nullptr;
    }

    span &operator=(span &&other_) noexcept
    {
        span replaced_(std::move(other_));

        std::swap(open_, replaced_.open_);
        return *this;
    }

    ~span()
    {
        end();
    }

    void end() noexcept
    {
        if (open_)
            stepwatch_span_end(open_);
        open_ = nullptr;
    }

  private:
    stepwatch_span *open_ = nullptr;
};

} // namespace stepwatch

#endif
