mod edits;
mod files;
mod links;
mod settings;
