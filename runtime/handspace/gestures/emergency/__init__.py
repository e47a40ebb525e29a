"""The second vocabulary: eight emergency words of Indian Sign Language."""
