#!/usr/bin/env perl
# Runs programs that speak TAP, two at a time, and writes how many checks passed and failed, and how many
# programs skipped all of theirs.
# Usage: run.pl TOTALS_FILE TEST...
use strict;
use warnings;

use TAP::Harness;

my ($totals_file, @tests) = @ARGV;

sub command
{
    my (undef, $test) = @_;
    return [ $^X, '-Itest/tap', $test ] if $test =~ /\.pl$/;
    return [ 'test/pgtap/run', $test ] if $test =~ /\.sql$/;

    # ThreadSanitizer cannot start where a recent kernel has scattered the address space.
    return [ 'setarch', '--addr-no-randomize', $test ] if $test =~ m{/threads/};
    return [$test];
}

my $results = TAP::Harness->new({ exec => \&command, jobs => 2, failures => 1, comments => 1 })->runtests(@tests);

# A program that dies fails, even if none of its checks did.
my $broken = grep { $_->has_problems && !$_->failed } $results->parsers;

open my $totals, '>', $totals_file or die "$totals_file: $!";
printf $totals "%d %d %d\n", scalar $results->passed, $results->failed + $broken, scalar grep { $_->skip_all } $results->parsers;
close $totals or die "$totals_file: $!";
