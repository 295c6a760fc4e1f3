"""What eval/fuzz.py runs. Each target takes the fuzzer's bytes, and raises if a promise breaks."""
